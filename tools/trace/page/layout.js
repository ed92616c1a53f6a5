// Splits a function into basic blocks, and places them in layers so that every edge but a loop's goes down.
// An edge has a waypoint in each layer that it passes, which keeps it clear of the blocks there.
'use strict';

const BLOCK = {width: 172, height: 52, gapAcross: 16, gapDown: 36};
const MOST_WAYPOINTS = 20000, PLACING_ROUNDS = 8;

const fallsThrough = instruction => Boolean(instruction.guard) || ['on', 'call'].includes(instruction.flow);
const endsBlock = instruction => !['on', 'call'].includes(instruction.flow);

// For each instruction, its block.
function splitIntoBlocks({instructions, labels}) {
  const starts = new Set(instructions.flatMap(each => [...each.targets ?? [], each.join]));
  const names = new Map(labels.map(label => [label.index, label.name]));
  let block;
  const blockAt = instructions.map((instruction, index) => {
    if (!block || starts.has(index) || endsBlock(instructions[index - 1]))
      block = {first: index, name: names.get(index), instructions: [], edges: [], width: BLOCK.width};
    block.instructions.push(instruction);
    return block;
  });
  for (const from of new Set(blockAt)) {
    const last = from.instructions.at(-1), next = blockAt[from.first + from.instructions.length];
    const targets = new Set((last.targets ?? []).map(index => blockAt[index]));
    if (next && fallsThrough(last) && !targets.has(next)) from.edges.push({from, to: next});
    for (const to of targets) from.edges.push({from, to, guard: last.guard});
    if (last.join !== undefined && from.edges.length > 1) blockAt[last.join].isJoin = true;
  }
  return blockAt;
}

// The reachable blocks in reverse postorder, each with its layer. Marks the edges that go back.
function assignLayers(entry) {
  const finished = new Set(), seen = new Set([entry]), path = [{block: entry, next: 0}];
  while (path.length) {
    const top = path.at(-1), edge = top.block.edges[top.next++];
    if (!edge) finished.add(path.pop().block);
    else if (seen.has(edge.to)) edge.goesBack = !finished.has(edge.to);
    else {
      seen.add(edge.to);
      path.push({block: edge.to, next: 0});
    }
  }
  const blocks = [...finished].reverse();
  entry.layer = 0;
  for (const block of blocks)
    for (const {to, goesBack} of block.edges)
      if (!goesBack) to.layer = Math.max(to.layer ?? 0, block.layer + 1);
  return blocks;
}

// Gives each edge its waypoints, top first. One that goes back also has them beside both of its blocks.
function fillLayers(blocks, edges) {
  const layers = [];
  const add = node => {
    (layers[node.layer] ??= []).push(Object.assign(node, {above: [], below: [], x: 0}));
    return node;
  };
  blocks.toSorted((a, b) => a.first - b.first).forEach(add);
  for (const edge of edges) {
    const {from, to, goesBack} = edge;
    const [top, bottom] = goesBack ? [to.layer, from.layer] : [from.layer + 1, to.layer - 1];
    edge.waypoints = Array.from({length: bottom - top + 1}, (_, i) => add({layer: top + i, width: 0, goesBack}));
    const chain = goesBack ? edge.waypoints : [from, ...edge.waypoints, to];
    for (let i = 1; i < chain.length; i++) {
      chain[i - 1].below.push(chain[i]);
      chain[i].above.push(chain[i - 1]);
    }
  }
  return layers;
}

const meanX = (nodes, otherwise) =>
  nodes.length ? nodes.reduce((sum, node) => sum + node.x, 0) / nodes.length : otherwise;

// Moves each node towards its neighbours, sharing out the push where two would overlap.
function placeLayer(layer, neighboursOf) {
  const apart = i => (layer[i - 1].width + layer[i].width) / 2 + BLOCK.gapAcross;
  const rightwards = layer.map(node => meanX(neighboursOf(node), node.x)), leftwards = [...rightwards];
  for (let i = 1; i < layer.length; i++) rightwards[i] = Math.max(rightwards[i], rightwards[i - 1] + apart(i));
  for (let i = layer.length - 1; i > 0; i--) leftwards[i - 1] = Math.min(leftwards[i - 1], leftwards[i] - apart(i));
  layer.forEach((node, i) => { node.x = (rightwards[i] + leftwards[i]) / 2; });
}

// Edges that go back run straight up on the left, outer loops' furthest out.
function placeBackEdges(edges, layers) {
  const leftOf = layers.map(layer => layer[0].x - layer[0].width / 2);
  for (const {waypoints} of edges.toSorted((a, b) => a.waypoints.length - b.waypoints.length)) {
    const x = Math.min(...waypoints.map(point => leftOf[point.layer])) - BLOCK.gapAcross;
    for (const point of waypoints) leftOf[point.layer] = point.x = x;
  }
}

function placeNodes(edges, allLayers) {
  const layers = allLayers.map(layer => layer.filter(node => !node.goesBack));
  for (const layer of layers) {
    layer.sort((a, b) => meanX(a.above, 0) - meanX(b.above, 0));
    placeLayer(layer, node => node.above);
  }
  for (let round = 0; round < PLACING_ROUNDS; round++)
    for (const layer of layers) placeLayer(layer, node => [...node.above, ...node.below]);
  placeBackEdges(edges.filter(edge => edge.goesBack), layers);
}

// Nodes get `x`, their middle, and `y`, their top. Null if the graph is too large to be of use.
function layOut(code) {
  const blockAt = splitIntoBlocks(code), blocks = assignLayers(blockAt[0]), edges = blocks.flatMap(each => each.edges);
  if (edges.reduce((sum, {from, to}) => sum + Math.abs(to.layer - from.layer), 0) > MOST_WAYPOINTS) return null;
  const layers = fillLayers(blocks, edges), nodes = layers.flat();
  placeNodes(edges, layers);
  const left = Math.min(...nodes.map(node => node.x - node.width / 2)) - BLOCK.gapAcross;
  for (const node of nodes) {
    node.x -= left;
    node.y = BLOCK.gapDown / 2 + node.layer * (BLOCK.height + BLOCK.gapDown);
  }
  const width = Math.max(...nodes.map(node => node.x + node.width / 2)) + BLOCK.gapAcross;
  return {blockAt, blocks, edges, width, height: layers.length * (BLOCK.height + BLOCK.gapDown)};
}
