/* The run, read from the page's JSON, and its state at any time. export_html.c writes each record as a list. */
/* exported readRun, getNodeContents, updateTraffic, formatTime, formatLinkName */
"use strict";

function readNetwork(data) {
    const vertices = data.vertices.map(([x, y, isSwitch, isDown, rank, name]) => (
        { x, y, isSwitch, isDown, rank, name }));
    const links = []; // the two directions of each edge, in turn
    for (const [a, b, x, y, isBroken] of data.edges) {
        links.push({ from: vertices[a], to: vertices[b], control: { x, y }, isBroken, hops: [] });
        links.push({ from: vertices[b], to: vertices[a], control: { x, y }, isBroken, hops: [] });
    }
    (data.holdings || []).forEach((holding, rank) => {
        const [completion, states] = holding;
        Object.assign(vertices.find((vertex) => vertex.rank === rank), { completion, states });
    });
    return { vertices, links };
}

/* A flow's hops all have the same times. Each has the `depth` of its link in a route that is `span` links long. */
function measureRoute({ from, to, hops }) {
    const depths = new Map([[from, 0]]);
    hops.forEach(({ link }) => depths.set(link.to, depths.get(link.from) + 1));
    hops.forEach((hop) => Object.assign(hop, { depth: depths.get(hop.link.from), span: depths.get(to) }));
}

function readRun(data) {
    const { vertices, links } = readNetwork(data);
    const phases = data.phases.map(([start, end, name], index) => (
        { start, end, name, fraction: index / data.phases.length }));
    const messages = data.messages.map(([from, to, round, packets, blocks, colour, posted, arrival, phase]) => (
        { from: vertices[from], to: vertices[to], round, packets, blocks: data.texts[blocks], colour, posted, arrival,
            phase: phases[phase], hops: [] }));
    const hops = data.hops.map(([message, link, queued, start, finish, arrival, ...flowFields]) => {
        // Its time on an uncontended link, whether that link was its bottleneck, and when it leaves the queue.
        const [drainTime = finish - start, isBottleneck, dequeued = start] = flowFields;
        const times = { queued, dequeued, start, finish, arrival };
        return { message: messages[message], link: links[link], ...times, drainTime, isBottleneck, depth: 0, span: 1 };
    });
    for (const hop of hops) {
        hop.message.hops.push(hop);
        hop.link.hops.push(hop);
    }
    if (data.flows) {
        messages.forEach(measureRoute);
    }
    const critical = data.critical.map(([start, end, vertex, hop]) => (
        { start, end, vertex: vertices[vertex], hop: hops[hop] }));
    for (const { hop } of critical.filter((leg) => leg.hop)) {
        for (const part of data.flows ? hop.message.hops : [hop]) {
            part.isCritical = true;
        }
    }
    const computing = data.computing.map(([vertex, start, end]) => ({ vertex: vertices[vertex], start, end }));
    const waits = data.waits.map(([from, to, isSend, inCycle]) => (
        { from: vertices[from], to: vertices[to], isSend, inCycle }));
    const times = [0, data.end].concat(hops.map((hop) => hop.arrival), computing.map((work) => work.end));
    const eventTimes = [...new Set(times)].sort((a, b) => a - b);
    return { ...data, phases, vertices, links, messages, hops, critical, computing, waits, eventTimes };
}

/* What a node holds. Each of its states is a time, a text, and then each tile that changes, with its colour and
 * how full it is. The result is cached, so forward playback is incremental. */
function getNodeContents(run, node, time) {
    if (!node.held || node.held.time > time) {
        node.held = { time: -1, next: 0, text: "", changed: new Map() };
    }
    const held = node.held;
    for (; held.next < node.states.length && node.states[held.next][0] <= time; held.next++) {
        const state = node.states[held.next];
        held.time = state[0];
        held.text = run.texts[state[1]];
        for (let i = 2; i < state.length; i += 3) {
            held.changed.set(state[i], { colour: state[i + 1], level: state[i + 2] });
        }
    }
    return held;
}

/* The hops that are under way. Also sets each link's `queue`, its `activeCount`, and its `load`: the share of the whole
 * run for which it has been busy so far. */
function updateTraffic(run, time) {
    const inFlight = [];
    for (const link of run.links) {
        link.queue = link.activeCount = link.load = 0;
        link.isCritical = false;
        for (const hop of link.hops) {
            if (hop.start <= time) {
                const done = hop.finish > time ? (time - hop.start) / (hop.finish - hop.start) : 1;
                link.load += run.end > 0 ? done * hop.drainTime / run.end : 0;
            }
            if (hop.queued > time || hop.arrival <= time) {
                continue;
            }
            link.isCritical = link.isCritical || hop.isCritical;
            if (hop.dequeued > time) {
                link.queue += !run.flows || link.from === hop.message.from; // a flow waits at its sender
            } else {
                link.activeCount += hop.start <= time && time < hop.finish;
                inFlight.push(hop);
            }
        }
    }
    return inFlight;
}

function formatTime(run, time) {
    return `${Number(time.toPrecision(5))}${run.unit ? " " : ""}${run.unit}`;
}

function formatLinkName({ from, to }) {
    return `${from.name} → ${to.name}`;
}
