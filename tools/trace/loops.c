#include "tools/trace/loops.h"

typedef struct Node Node;

typedef struct Edge {
    Node *from;
    struct Edge *next;
} Edge;

struct Node {
    const ptxvm_instruction *instruction;
    Edge *arrivals;
    Node *parent;       /* in the search */
    uint32_t edge;      /* the next one for the search to follow */
    uint32_t order;     /* of discovery, from 1 */
    uint32_t last_seen; /* the greatest order among its descendants */
};

typedef struct Graph {
    Node *nodes;
    Node **by_order, **pending;
    const Loop **innermost;
} Graph;

static bool instruction_falls_through(const ptxvm_instruction *instruction) {
    bool goes_on = instruction->guard || instruction->flow == PTXVM_FLOW_ON || instruction->flow == PTXVM_FLOW_CALL;
    return goes_on && instruction->index + 1 < instruction->listing->instruction_count;
}

/* NULL when there are no more. */
static Node *node_next_successor(const Graph *graph, Node *node) {
    const ptxvm_instruction *instruction = node->instruction;
    uint32_t fall_count = instruction_falls_through(instruction), edge = node->edge++;
    if (edge < fall_count)
        return node + 1;
    const ptxvm_instruction *target =
        instruction->flow == PTXVM_FLOW_BRANCH ? instruction->targets[edge - fall_count] : NULL;
    return target ? &graph->nodes[target->index] : NULL;
}

/* Returns how many nodes it reached. */
static uint32_t graph_search(Task *task, Graph *graph) {
    uint32_t count = 0;
    for (Node *node = graph->nodes; node;) {
        if (!node->order) {
            graph->by_order[count] = node;
            node->order = ++count;
        }
        Node *successor = node_next_successor(graph, node);
        if (!successor) {
            node->last_seen = count;
            node = node->parent;
            continue;
        }
        Edge *edge = task_alloc(task, 1, sizeof *edge);
        *edge = (Edge){node, successor->arrivals};
        successor->arrivals = edge;
        if (!successor->order) {
            successor->parent = node;
            node = successor;
        }
    }
    return count;
}

static bool node_descends_from(const Node *node, const Node *ancestor) {
    return node->order >= ancestor->order && node->order <= ancestor->last_seen;
}

static bool node_is_header(const Node *node) {
    for (const Edge *edge = node->arrivals; edge; edge = edge->next)
        if (node_descends_from(edge->from, node))
            return true;
    return false;
}

/* The body is the header's descendants that can get back to it. */
static void loop_mark(Task *task, Graph *graph, Node *header) {
    const Loop **place = &graph->innermost[header->instruction->index];
    Loop *loop = task_alloc(task, 1, sizeof *loop);
    *loop = (Loop){header->instruction, *place, *place ? (*place)->level + 1 : 0};
    *place = loop;
    size_t pending_count = 0;
    graph->pending[pending_count++] = header;
    while (pending_count > 0) {
        for (const Edge *edge = graph->pending[--pending_count]->arrivals; edge; edge = edge->next) {
            place = &graph->innermost[edge->from->instruction->index];
            if (*place != loop && node_descends_from(edge->from, header)) {
                *place = loop;
                graph->pending[pending_count++] = edge->from;
            }
        }
    }
}

const Loop **loops_find(Task *task, const ptxvm_listing *listing) {
    size_t count = listing->instruction_count;
    Graph graph = {task_alloc(task, count, sizeof(Node)), task_alloc(task, count, sizeof(Node *)),
                   task_alloc(task, count, sizeof(Node *)), task_alloc(task, count, sizeof(Loop *))};
    for (size_t i = 0; i < count; i++)
        graph.nodes[i].instruction = listing->instructions[i];
    uint32_t reached = graph_search(task, &graph);
    for (uint32_t i = 0; i < reached; i++) /* outer loops come first, and inner ones overwrite them */
        if (node_is_header(graph.by_order[i]))
            loop_mark(task, &graph, graph.by_order[i]);
    return graph.innermost;
}
