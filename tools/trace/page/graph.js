// The control-flow graph of the running function. Each block shows the lanes that are in it.
'use strict';

const shortened = (text, length) => text.length > length ? `${text.slice(0, length - 1)}…` : text;

function forwardCourse({from, to, waypoints}) {
  const port = (block, towards) => block.x + Math.max(-60, Math.min(60, (towards.x - block.x) / 2));
  const start = port(from, waypoints[0] ?? to), end = port(to, waypoints.at(-1) ?? from);
  const bend = (x0, x1, y) => `C${x0} ${y - BLOCK.gapDown / 2} ${x1} ${y - BLOCK.gapDown / 2} ${x1} ${y - 6}`;
  let course = `M${start} ${from.y + BLOCK.height}`, x = start;
  for (const point of waypoints) {
    course += `${bend(x, point.x, point.y)}v${BLOCK.height + 6}`;
    x = point.x;
  }
  const label = {x: (start + (waypoints[0]?.x ?? end)) / 2, y: from.y + BLOCK.height + BLOCK.gapDown / 2};
  return {course: course + bend(x, end, to.y), tip: {x: end, y: to.y}, label};
}

function backwardCourse({from, to, waypoints}) {
  const side = waypoints[0].x, start = from.x - 72, end = to.x - 72;
  const bottom = from.y + BLOCK.height + 12, top = to.y - 14;
  const course = `M${start} ${bottom - 12}v6q0 6 -6 6H${side + 6}q-6 0 -6 -6V${top + 6}q0 -6 6 -6H${end - 6}q6 0 6 6v2`;
  return {course, tip: {x: end, y: to.y}, label: {x: start + 10, y: bottom + 11}};
}

function edgeShape(edge) {
  const {course, tip, label} = edge.goesBack ? backwardCourse(edge) : forwardCourse(edge);
  return shape('g', {class: 'edge'}, shape('path', {d: course}),
    shape('polygon', {points: `${tip.x},${tip.y} ${tip.x - 4},${tip.y - 7} ${tip.x + 4},${tip.y - 7}`}),
    shape('text', label, shortened(edge.guard ?? '', 12)));
}

function blockShape(block) {
  const first = block.instructions[0], last = block.instructions.at(-1), right = BLOCK.width - 6;
  const lines = first.line === last.line ? `${first.line}` : `${first.line}–${last.line}`;
  block.cells = laneNumbers.map(lane => shape('rect', {class: 'cell', x: 6 + 5 * lane, y: 37, width: 4, height: 9}));
  const title = block.name ?? (block.first ? `line ${first.line}` : 'entry');
  const transform = `translate(${block.x - BLOCK.width / 2} ${block.y})`;
  return shape('g', {class: block.isJoin ? 'block joins' : 'block', transform},
    shape('title', {}, block.instructions.map(each => each.text).join('\n')),
    shape('rect', {class: 'box', width: BLOCK.width, height: BLOCK.height, rx: 6}),
    shape('text', {class: 'title', x: 6, y: 15}, shortened(title, 14)),
    shape('text', {class: 'aside', x: right, y: 15}, lines),
    shape('text', {x: 6, y: 30}, shortened(first === last ? last.text : `… ${last.text}`, block.isJoin ? 19 : 24)),
    shape('text', {class: 'badge', x: right, y: 30}, block.isJoin ? 'join' : ''),
    ...block.cells);
}

class Graph {
  constructor(goToNext) {
    this.goToNext = goToNext;
    this.layouts = new Map();
    this.marked = [];
  }

  draw(index) {
    const layout = layOut(trace.functions[index]);
    if (!layout) return null;
    for (const edge of layout.edges) edge.shape = edgeShape(edge);
    for (const block of layout.blocks) {
      block.shape = blockShape(block);
      block.shape.addEventListener('click',
        () => this.goToNext(row => row.function === index && row.index === block.first));
    }
    layout.shape = shape('svg', {viewBox: `0 0 ${layout.width} ${layout.height}`, role: 'img'});
    for (const part of [...layout.edges, ...layout.blocks]) layout.shape.append(part.shape);
    Object.assign(layout.shape.style, {maxWidth: `${layout.width}px`, minWidth: `${0.75 * layout.width}px`});
    return layout;
  }

  showFunction(index) {
    if (index === this.index) return;
    if (!this.layouts.has(index)) this.layouts.set(index, this.draw(index));
    this.index = index;
    this.layout = this.layouts.get(index);
    byId('function').textContent = trace.functions[index].name;
    byId('graph').replaceChildren(this.layout?.shape ?? element('p', 'remark', 'This function is too large to draw.'));
  }

  blockOf(place) {
    return place.function === this.index ? this.layout.blockAt[place.index] : undefined;
  }

  mark(target, className) {
    if (!target) return;
    target.classList.add(className);
    this.marked.push({target, className});
  }

  markLanes(place, stateOf) {
    for (const lane of lanesOf(place.mask)) this.mark(this.blockOf(place)?.cells?.[lane], stateOf(lane));
  }

  markStep(moment) {
    const row = rows[moment], block = this.blockOf(row), instruction = instructionAt(row);
    this.mark(block.shape, 'current');
    this.markLanes(row, lane => laneState(row, lane));
    for (const entry of row.stack)
      if (entry.kind === 'branch') this.mark(this.blockOf(entry)?.shape, 'pending');
    if (instruction !== block.instructions.at(-1)) return;
    const reached = nextPlaces(moment).map(place => this.blockOf(place));
    for (const edge of block.edges)
      if (reached.includes(edge.to)) this.mark(edge.shape, 'taken');
  }

  scrollTo(block) {
    const scroller = byId('graph'), scale = this.layout.shape.clientWidth / this.layout.width;
    reveal(scroller, block.y * scale, BLOCK.height * scale);
    scroller.scrollLeft = block.x * scale - scroller.clientWidth / 2;
  }

  show(moment) {
    const row = rows[moment], place = row.kind === 'step' ? row : row.waiting?.[0];
    for (const {target, className} of this.marked.splice(0)) target.classList.remove(className);
    this.showFunction(place?.function ?? this.index ?? 0);
    if (!this.layout || !place) return;
    for (const path of row.waiting) this.markLanes(path, () => 'waiting');
    if (row.kind === 'step') this.markStep(moment);
    this.scrollTo(this.blockOf(place));
  }
}
