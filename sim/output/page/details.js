/* The text of the page: about the run, and about the selected node or message. */
/* global getNodeContents, formatLinkName, formatTime */
/* exported formatOutcome, describeSelection */
"use strict";

function formatCount(count, noun) {
    return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function formatOutcome(run) {
    if (run.status !== "ok") {
        return `The run ends in ${run.status}: ${run.note}.`;
    }
    const amount = `${formatCount(run.messages.length, "message")} in ${formatCount(run.rounds, "round")}`;
    const form = run.formula ? `; the closed form is ${run.formula}` : "";
    const check = run.verified === "yes" ? " The data was checked." : "";
    return `${amount}, and a time of ${formatTime(run, run.end)}${form}.${check}`;
}

function formatWait({ to, isSend, inCycle }) {
    return `${to ? to.name : "any node"} to ${isSend ? "receive" : "send"}${inCycle ? ", in a cycle" : ""}`;
}

function listVertexDetails(run, vertex, time) {
    const sum = (end) => run.hops.filter((hop) => hop.link[end] === vertex && hop.arrival <= time).length;
    const completes = vertex.states && vertex.completion !== null;
    const wait = time >= run.end && run.waits.find(({ from }) => from === vertex);
    return [
        ["rank", vertex.isSwitch ? "" : vertex.rank < 0 ? "none" : String(vertex.rank)],
        ["state", vertex.isDown ? "down" : ""],
        ["holds", vertex.states ? getNodeContents(run, vertex, time).text || "nothing" : ""],
        ["result", completes ? `complete at ${formatTime(run, vertex.completion)}` : ""],
        ["so far", `${formatCount(sum("from"), "message")} out, ${sum("to")} in`],
        ["waits for", wait ? formatWait(wait) : ""],
    ];
}

function listMessageDetails(run, message) {
    const hops = message.hops;
    const waited = hops.slice(0, run.flows ? 1 : Infinity).reduce((total, hop) => total + hop.dequeued - hop.queued, 0);
    const bottleneck = hops.find((hop) => hop.isBottleneck);
    return [
        ["phase", message.phase ? message.phase.name : ""],
        ["round", String(message.round)],
        ["blocks", message.blocks],
        ["packets", String(message.packets)],
        ["posted", formatTime(run, message.posted)],
        ["arrives", message.arrival === null ? "never" : formatTime(run, message.arrival)],
        ["by way of", [...new Set(hops.slice(1).map((hop) => hop.link.from.name))].join(", ")],
        ["queues for", waited > 0 ? formatTime(run, waited) : ""],
        ["held back by", bottleneck ? formatLinkName(bottleneck.link) : ""],
        ["critical", hops.some((hop) => hop.isCritical) ? "yes" : "no"],
    ];
}

/* A heading, and pairs of a term and its value. */
function describeSelection(run, item, time) {
    if (item && item.hops) {
        return { heading: `Message ${formatLinkName(item)}`, details: listMessageDetails(run, item) };
    }
    if (item) {
        const kind = item.isSwitch ? "Switch" : "Node";
        return { heading: `${kind} ${item.name}`, details: listVertexDetails(run, item, time) };
    }
    if (time >= run.end && run.waits.length > 0) {
        const details = run.waits.slice(0, 16).map((wait) => [wait.from.name, `waits for ${formatWait(wait)}`]);
        return { heading: "Deadlock", details };
    }
    return { heading: "Click on a node or a message", details: [] };
}
