// Instructions down, lanes across. An item is a row or the heading of a fold; a closed fold shows the current row in
// its own place while time is inside it.
'use strict';

const ROW_HEIGHT = 20;

function rowElement(className, step, line, stateOf, loopCount, ...contents) {
  const bars = Array.from({length: loopCount}, () => element('span', 'bar'));
  return element('div', `row ${className}`, element('span', 'number step', step), element('span', 'number', line),
    heatCell(line), strip(stateOf), ...bars, ...contents);
}

function startsPass(moment) {
  const loop = rows[moment].loops.at(-1), before = rows[moment - 1]?.loops[rows[moment].loops.length - 1];
  return loop !== undefined && (loop.entered !== before?.entered || loop.pass !== before.pass);
}

function stepElement(moment, ...prefix) {
  const row = rows[moment], isNewPass = startsPass(moment), tags = [];
  if (isNewPass) tags.push(tag('', `pass ${numeral(row.loops.at(-1).pass)}`));
  if (row.joined) tags.push(tag('join', 'join'));
  if (row.split) tags.push(tag('split', 'split'));
  return rowElement(isNewPass ? 'pass' : '', row.step, row.line, lane => laneState(row, lane), row.loops.length,
    ...prefix, ...tags, instructionAt(row).text);
}

function momentElement(moment, ...prefix) {
  const row = rows[moment], stateOf = lane => laneState(row, lane);
  if (row.kind === 'step') return stepElement(moment, ...prefix);
  if (row.kind === 'end')
    return rowElement(trace.fault ? 'failed' : 'end', '', '', stateOf, 0, trace.fault?.kind ?? 'every lane has exited');
  return rowElement('gap', row.step, '', stateOf, row.loops.length, ...prefix,
    `${counted(row.steps, 'step')} not kept`);
}

function foldElement(fold) {
  const summary = {kind: 'fold', mask: fold.mask, gone: rows[fold.first].gone};
  const passes = `passes ${numeral(fold.firstPass)}–${numeral(fold.lastPass)}`;
  return rowElement('fold', '', '', lane => fold.isOpen ? '' : laneState(summary, lane), fold.level,
    `${fold.isOpen ? '▾' : '▸'} ${passes}: ${counted(fold.steps, 'step')}`);
}

class Picture {
  constructor(goTo) {
    this.goTo = goTo;
    this.moment = 0;
    this.list = new LongList(byId('rows'), ROW_HEIGHT, index => this.itemElement(index));
    byId('picture-panel').style.setProperty('--step-width', `${Math.max(4, String(trace.steps).length) + 1}ch`);
    const marks = laneNumbers.map(lane => element('span', '', lane % 8 ? '' : lane));
    byId('ruler').append(element('span', 'number step', 'step'), element('span', 'number', 'line'),
      element('span', 'heat', 'cost'), element('span', 'strip', ...marks));
    this.arrange();
  }

  arrange() {
    this.items = [];
    this.itemAt = foldsAt.map((folds, moment) => {
      for (const fold of folds) {
        if (fold.first === moment) this.items.push({moment, fold});
        if (!fold.isOpen) return this.items.length - 1;
      }
      return this.items.push({moment}) - 1;
    });
    this.list.setLength(this.items.length);
  }

  itemElement(index) {
    const {moment, fold} = this.items[index], isNow = index === this.itemAt[this.moment];
    let made;
    if (!fold) made = momentElement(moment);
    else if (isNow && this.moment !== fold.first) made = momentElement(this.moment, tag('', '▸ folded'));
    else made = foldElement(fold);
    made.classList.toggle('now', isNow);
    if (fold) made.title = fold.isOpen ? 'Fold these passes' : 'Open these passes';
    made.addEventListener('click', () => fold ? this.toggle(fold) : this.goTo(moment));
    return made;
  }

  toggle(fold) {
    fold.isOpen = !fold.isOpen;
    this.arrange();
    this.list.draw();
  }

  // Opens the fold that hides the current row, or else closes the innermost one around it.
  toggleHere() {
    const folds = foldsAt[this.moment], fold = folds.find(each => !each.isOpen) ?? folds.at(-1);
    if (fold) this.toggle(fold);
    this.show(this.moment);
  }

  // The moment that is some rows away on the screen.
  momentAfter(distance) {
    let index = Math.max(0, Math.min(this.items.length - 1, this.itemAt[this.moment] + distance));
    while (distance < 0 && this.items[index].fold?.isOpen) index--;
    return this.items[index].moment;
  }

  show(moment) {
    this.moment = moment;
    this.list.show(this.itemAt[moment]);
  }
}
