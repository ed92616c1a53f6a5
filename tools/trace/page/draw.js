// Elements and words. Strings only ever become text nodes and attribute values, never markup.
'use strict';

const byId = id => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const strip = stateOf => element('span', 'strip', ...laneNumbers.map(lane => element('i', stateOf(lane))));
const tag = (className, text) => element('span', `tag ${className}`, text);

const numeral = number => number.toLocaleString('en');
const counted = (number, noun) => `${numeral(number)} ${noun}${number === 1 ? '' : 's'}`;

// "lane 3", "lanes 0–7, 16" or, where a list would be long, "13 lanes".
function lanesText(mask) {
  const MOST_RANGES = 4;
  const lanes = lanesOf(mask), ranges = [];
  if (lanes.length === 1) return `lane ${lanes[0]}`;
  if (lanes.length === trace.lanes) return `all ${lanes.length} lanes`;
  for (const lane of lanes) {
    if (ranges.at(-1)?.last === lane - 1) ranges.at(-1).last = lane;
    else ranges.push({first: lane, last: lane});
  }
  if (ranges.length > MOST_RANGES) return `${lanes.length} lanes`;
  return `lanes ${ranges.map(({first, last}) => first === last ? first : `${first}–${last}`).join(', ')}`;
}

// Scrolls no further than it must to show a stretch, with some room around it.
function reveal(scroller, top, height) {
  const room = Math.max(0, Math.min(80, (scroller.clientHeight - height) / 2));
  scroller.scrollTop = Math.min(top - room, Math.max(scroller.scrollTop, top + height + room - scroller.clientHeight));
}

// A list of equally tall items, of which only those in sight exist.
class LongList {
  constructor(content, itemHeight, makeItem) {
    Object.assign(this, {content, itemHeight, makeItem, scroller: content.parentElement, length: 0});
    this.scroller.addEventListener('scroll', () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.scroller);
  }

  setLength(length) {
    this.length = length;
    this.content.style.height = `${length * this.itemHeight}px`;
  }

  show(index) {
    reveal(this.scroller, index * this.itemHeight, this.itemHeight);
    this.draw();
  }

  draw() {
    const {scrollTop, clientHeight} = this.scroller;
    const end = Math.min(this.length, Math.ceil((scrollTop + clientHeight) / this.itemHeight));
    const items = [];
    for (let index = Math.max(0, Math.floor(scrollTop / this.itemHeight)); index < end; index++) {
      const item = this.makeItem(index);
      item.style.top = `${index * this.itemHeight}px`;
      items.push(item);
    }
    this.content.replaceChildren(...items);
  }
}
