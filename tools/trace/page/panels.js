// The panels that speak of one moment: the story in words, the reconvergence stack and the PTX.
'use strict';

const LINE_HEIGHT = 18;
const WAIT_REASONS = {
  ready: 'for a turn', spinning: 'in a spin', barrier: 'at a barrier',
  collective: 'for the rest of the mask', join: 'to join',
};

const sentence = text => `${text[0].toUpperCase()}${text.slice(1)}. `;
const lanesDo = (mask, one, many) => `${lanesText(mask)} ${lanesOf(mask).length === 1 ? one : many}`;
const waitText = path => `${lanesDo(path.mask, 'waits', 'wait')} ${WAIT_REASONS[path.state]} at line ${path.line}`;

function* stepStory(moment) {
  const row = rows[moment], instruction = instructionAt(row), before = rows[moment - 1];
  const others = before?.kind === 'step' ? row.position - before.position - 1 : 0;
  if (others > 0) yield `other warps have taken ${counted(others, 'step')} meanwhile`;
  if (row.joined) yield `the paths join: ${lanesDo(row.joined, 'is', 'are')} back with the others`;
  else if (before?.kind === 'step' && !(before.mask & row.mask)) yield 'the warp turns to another of its paths';
  if (row.split) {
    const ways = row.split.map(way => `${lanesDo(way.mask, 'goes', 'go')} to line ${way.line}`);
    yield `the lanes disagree at line ${row.line}, so the warp splits: ${ways.join('; ')}`;
    if (instruction.join !== undefined)
      yield `the paths run in turn, and can join at line ${instructionAt({...row, index: instruction.join}).line}`;
  } else {
    const passing = row.mask & ~row.guarded_off;
    if (passing) yield `${lanesDo(passing, 'executes', 'execute')} line ${row.line}`;
    const effect = instruction.flow === 'branch' ? 'the branch is not taken' : 'the instruction does nothing there';
    if (row.guarded_off) yield `the guard ${instruction.guard} is false in ${lanesText(row.guarded_off)}, so ${effect}`;
  }
  if (exitedAt(moment)) yield lanesDo(exitedAt(moment), 'exits', 'exit');
  if (row.waiting.length > 2) yield `${lanesText(unionOf(row.waiting))} wait in ${row.waiting.length} other places`;
  else yield* row.waiting.map(waitText);
}

function* story(moment) {
  const row = rows[moment];
  if (row.kind === 'step') {
    yield* stepStory(moment);
  } else if (row.kind === 'end') {
    if (trace.fault) yield `the launch ended early (${trace.fault.kind})`;
    if (trace.steps === 0) yield 'this warp never ran';
    else yield row.waiting.length ? `${lanesText(unionOf(row.waiting))} never finished` : 'every lane has exited';
  } else {
    yield `${counted(row.steps, 'step')}, with ${counted(row.splits, 'split')} and ${counted(row.joins, 'join')}, ` +
      `were ${row.kind === 'cut' ? 'cut' : 'folded for good'} to keep this page small`;
    yield 'a greater --rows keeps more';
  }
}

function showStory(moment) {
  byId('story').textContent = [...story(moment)].map(sentence).join('');
}

const stackEntry = (className, text, stateOf) => element('div', `entry ${className}`, text, strip(stateOf));

function joinEntry(entry) {
  const text = entry.kind === 'call' ? `Return to line ${entry.line}, from the call at line ${entry.from}`
    : `Join at line ${entry.line}, from the split at line ${entry.from}`;
  const stateOf = lane => hasLane(entry.arrived, lane) ? 'arrived' : hasLane(entry.mask, lane) ? 'expected' : 'gone';
  const arrivals = `${lanesOf(entry.arrived).length} of ${lanesOf(entry.mask).length} there`;
  return stackEntry('pending', `${text}: ${arrivals}`, stateOf);
}

function* stackElements(row) {
  if (row.kind === 'step') {
    yield stackEntry('running', `Running line ${row.line}`,
      lane => hasLane(row.mask, lane) ? laneState(row, lane) : 'gone');
    yield* row.stack.map(joinEntry);
    if (row.stack_omitted) yield element('p', 'remark', `${numeral(row.stack_omitted)} more lie beneath.`);
    if (!row.stack.length) yield element('p', 'remark', 'The stack is empty: these lanes have no join ahead.');
  } else if (!row.waiting?.length) {
    yield element('p', 'remark', row.kind === 'end' ? 'No lane is left.' : 'These steps were not kept.');
  }
  if (row.waiting?.length) yield element('h3', '', 'Waiting');
  for (const path of row.waiting ?? [])
    yield stackEntry('', sentence(waitText(path)), lane => hasLane(path.mask, lane) ? 'waiting' : 'gone');
}

function showStack(moment) {
  byId('stack').replaceChildren(...stackElements(rows[moment]));
}

class Code {
  constructor(goToNext) {
    this.goToNext = goToNext;
    this.row = rows[0];
    this.lines = trace.ptx.split(/\r?\n/);
    const instructions = trace.functions.flatMap(each => each.instructions);
    this.instructionLines = new Set(instructions.map(each => each.line));
    byId('source').hidden = !instructions.some(each => each.source);
    this.list = new LongList(byId('lines'), LINE_HEIGHT, index => this.lineElement(index + 1));
    this.list.setLength(this.lines.length);
  }

  lineElement(line) {
    const held = unionOf((this.row.waiting ?? []).filter(path => path.line === line));
    const made = element('div', 'line', heatCell(line), element('span', 'number', line), this.lines[line - 1]);
    if (held) made.append(tag('join', `${lanesOf(held).length} waiting`));
    made.classList.toggle('idle', !this.instructionLines.has(line));
    made.classList.toggle('held', held !== 0);
    made.classList.toggle('now', line === this.row.line);
    made.classList.toggle('failed', line === trace.fault?.line);
    made.addEventListener('click', () => this.goToNext(row => row.line === line));
    return made;
  }

  show(moment) {
    this.row = rows[moment];
    const source = this.row.kind === 'step' ? instructionAt(this.row).source : undefined;
    byId('source').replaceChildren(element('span', '', source ? `${source.file}:${source.line}` : 'no source line'),
      source?.text || '\u00a0');
    const line = this.row.kind === 'end' ? trace.fault?.line : this.row.line;
    if (line) this.list.show(line - 1);
    else this.list.draw();
  }
}
