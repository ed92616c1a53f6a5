// The trace, and questions about it. A "moment" is an index into `rows`, whose last row is the end of the launch.
'use strict';

const KEPT_PASSES = 3;

const trace = JSON.parse(document.getElementById('data').textContent,
  (key, value) => ['mask', 'gone', 'guarded_off', 'joined', 'arrived'].includes(key) ? Number(value) : value);
const laneNumbers = Array.from({length: trace.lanes}, (_, lane) => lane);
const allLanes = 2 ** trace.lanes - 1;
const unionOf = parts => parts.reduce((mask, part) => mask | part.mask, 0);
const rows = [...trace.rows, {
  kind: 'end', step: trace.steps + 1, mask: 0, gone: allLanes & ~unionOf(trace.remaining),
  waiting: trace.remaining, loops: [],
}];
const lastMoment = rows.length - 1;

const hasLane = (mask, lane) => (mask >>> lane & 1) === 1;
const lanesOf = mask => laneNumbers.filter(lane => hasLane(mask, lane));
const instructionAt = place => trace.functions[place.function].instructions[place.index];
const isEvent = row => Boolean(row.split || row.joined);
const exitedAt = moment => moment < lastMoment ? rows[moment + 1].gone & ~rows[moment].gone : 0;

function laneState(row, lane) {
  if (hasLane(row.gone, lane)) return 'gone';
  if (!hasLane(row.mask, lane)) return 'waiting';
  if (row.kind !== 'step') return 'folded';
  return hasLane(row.guarded_off, lane) ? 'guarded' : 'active';
}

// Where the lanes of a step went, as far as the rows tell.
function nextPlaces(moment) {
  const row = rows[moment], next = rows[moment + 1];
  const places = [...next.kind === 'step' ? [next] : [], ...next.waiting ?? []];
  return row.split ?? places.filter(place => place.mask & row.mask);
}

// The nearest moment in a direction (1 or -1) whose row passes a test, or undefined.
function findMoment(from, direction, test) {
  for (let moment = from + direction; rows[moment]; moment += direction)
    if (test(rows[moment])) return moment;
  return undefined;
}

// For each moment, the folds that hold it, outermost first. A fold is the middle passes of one run of a loop.
function findFolds() {
  const byRun = new Map();
  return rows.map((row, moment) => row.loops.flatMap((loop, level) => {
    const lastPass = loop.last_pass ?? loop.pass;
    const isMiddle = loop.pass > KEPT_PASSES && lastPass + KEPT_PASSES <= loop.passes;
    if (!isMiddle || loop.passes < 2 * KEPT_PASSES + 2) return [];
    const key = `${level} ${loop.entered}`;
    if (!byRun.has(key))
      byRun.set(key, {level, first: moment, firstPass: loop.pass, steps: 0, mask: 0, isOpen: false});
    const fold = byRun.get(key);
    Object.assign(fold, {last: moment, lastPass, steps: fold.steps + (row.steps ?? 1), mask: fold.mask | row.mask});
    return [fold];
  }));
}
const foldsAt = findFolds().map(folds => folds.filter(fold => fold.first < fold.last));
