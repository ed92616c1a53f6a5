// The heat map: each PTX line's estimated share of the whole launch's cost, and what to change.
'use strict';

const heatByLine = new Map();
for (const each of trace.profile?.lines ?? []) heatByLine.set(each.line, [...heatByLine.get(each.line) ?? [], each]);
const sumOf = (tallies, read) => tallies.reduce((sum, each) => sum + read(each), 0);
const cyclesOf = tallies => sumOf(tallies, each => each.estimate.cycles);
const hottest = [...heatByLine.values()].reduce((most, tallies) => Math.max(most, cyclesOf(tallies)), 0);
const percent = share => `${(100 * share).toFixed(share < 0.095 ? 1 : 0)}%`;

function heatTitle(tallies) {
  const count = key => sumOf(tallies, each => each[key]);
  const per = (key, unit) => (count(key) / count(unit)).toFixed(1);
  return [
    `${counted(count('executions'), 'execution')}, with ${per('active_lanes', 'executions')} lanes active`,
    count('divergent_branches') && counted(count('divergent_branches'), 'split'),
    count('global_requests') && `${per('sectors', 'global_requests')} sectors a request`,
    count('bank_conflicts') && counted(count('bank_conflicts'), 'bank conflict'),
    count('barrier_waits') && `${counted(count('barrier_waits'), 'instruction')} of waiting`,
    count('atomic_conflicts') && `${counted(count('atomic_conflicts'), 'lane')} queued`,
  ].filter(Boolean).join('\n');
}

function heatCell(line) {
  const tallies = heatByLine.get(line);
  const cell = element('span', 'heat', tallies ? percent(cyclesOf(tallies) / trace.profile.total.estimate.cycles) : '');
  if (tallies) {
    cell.style.setProperty('--heat', `${Math.round(75 * cyclesOf(tallies) / hottest)}%`);
    cell.title = heatTitle(tallies);
  }
  return cell;
}

function showAdvice() {
  const advice = trace.profile?.advice ?? [];
  byId('advice').hidden = !advice.length;
  for (const each of advice) {
    const place = each.source ? `${each.source.file}:${each.source.line}` : `line ${each.line}`;
    byId('advice').querySelector('ul').append(element('li', '',
      element('b', '', `${percent(each.estimated_share)} at ${place}`), `: ${each.problem}. Try: ${each.remedy}.`));
  }
}
