/* Draws the network at a given time. */
/* global getNodeContents, updateTraffic */
/* exported NetworkView, COLOURS, getHueColour, sizeCanvas */
"use strict";

const COLOURS = { busy: "#e69f00", critical: "#c00000", done: "#009e73", edge: "#c9c9c9", text: "#1a1a1a" };
const FONT = "Helvetica, Arial, sans-serif";
const MAX_LABEL_LENGTH = 12;
const MARGIN = 0.65;
const LOAD_SHADES = 8;
const CRITICAL = 10; // a link style; 1 to 9 encode its active messages, and negative values its load

/* Sizes a canvas in CSS pixels, sharp on any screen, and returns its 2D context. */
function sizeCanvas(canvas, width, height) {
    const ratio = window.devicePixelRatio;
    canvas.width = Math.ceil(width * ratio);
    canvas.height = Math.ceil(height * ratio);
    canvas.style.width = `${width}px`;
    canvas.style.height = `${height}px`;
    const context = canvas.getContext("2d");
    context.scale(ratio, ratio);
    context.textAlign = "center";
    context.textBaseline = "middle";
    return context;
}

/* A colour gradient, for `fraction` from 0 to 1. */
function getHueColour(fraction, lightness) {
    return `hsl(${(202 + 300 * fraction) % 360}, 70%, ${lightness}%)`;
}

function truncateLabel(text) {
    return text.length > MAX_LABEL_LENGTH ? `${text.slice(0, MAX_LABEL_LENGTH - 1)}…` : text;
}

class NetworkView {
    constructor(run, canvas) {
        this.run = run;
        this.canvas = canvas;
        this.nodeCount = run.vertices.filter((vertex) => !vertex.isSwitch).length;
    }

    /* The layout's unit is the distance between the nearest vertices. A flat layout is stretched to fill more of
     * the height. */
    resize(width, height, zoom) {
        const [across, down] = this.run.size.map((side) => side + 2 * MARGIN);
        const fit = Math.min(width / across, height / down, 210);
        this.scale = fit * zoom;
        this.stretch = across > 2.5 * down ? Math.min(2, height / down / fit) : 1;
        this.width = across * this.scale;
        this.height = down * this.scale * this.stretch;
        const lengths = this.run.links.map(({ from, to }) => Math.hypot(from.x - to.x, from.y - to.y));
        this.half = Math.min(this.scale * (lengths.every((length) => length > 1.3) ? 0.38 : 0.26), 34);
        this.fontSize = Math.min(15, Math.max(9, this.half * 0.62));
        this.context = sizeCanvas(this.canvas, this.width, this.height);
        this.context.font = `bold ${this.fontSize}px ${FONT}`;
        this.showsNames = this.scale > 34 && this.run.vertices.every(({ name, isSwitch }) => (
            this.context.measureText(name).width < this.scale * (isSwitch ? 1.3 : 1)));
        this.edges = sizeCanvas(document.createElement("canvas"), this.width, this.height);
        this.traffic = sizeCanvas(document.createElement("canvas"), this.width, this.height);
        this.linkStyles = null;
        const links = this.run.links.filter((link, index) => index % 2 === 0);
        const thickness = links.length > 500 ? 0.5 : 1.2;
        this.stroke(this.edges, links.filter((link) => !link.isBroken), COLOURS.edge, thickness, 0);
        this.edges.setLineDash([5, 5]);
        this.stroke(this.edges, links.filter((link) => link.isBroken), COLOURS.critical, 1.5, 0);
    }

    toCanvas({ x, y }) {
        return { x: (x + MARGIN) * this.scale, y: (y + MARGIN) * this.scale * this.stretch };
    }

    /* A link's three points, moved to its right so that its two directions lie apart. */
    getCurve({ from, to, control = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 } }, offset) {
        const share = offset / this.scale / Math.hypot(to.x - from.x, to.y - from.y);
        const shift = { x: (from.y - to.y) * share, y: (to.x - from.x) * share };
        return [from, control, to].map(({ x, y }) => this.toCanvas({ x: x + shift.x, y: y + shift.y }));
    }

    /* The point at a share of the way from one vertex's border to the other's. */
    getPointOnLink(link, share, offset) {
        const [a, b, c] = this.getCurve(link, offset);
        const margin = Math.min(0.45, this.half * 1.45 / Math.hypot(c.x - a.x, c.y - a.y));
        const t = margin + share * (1 - 2 * margin);
        const mix = (axis) => (1 - t) * (1 - t) * a[axis] + 2 * t * (1 - t) * b[axis] + t * t * c[axis];
        return { x: mix("x"), y: mix("y") };
    }

    stroke(context, links, colour, width, offset) {
        context.strokeStyle = colour;
        context.lineWidth = width;
        for (const link of links) {
            const [a, b, c] = this.getCurve(link, offset);
            context.beginPath();
            context.moveTo(a.x, a.y);
            context.quadraticCurveTo(b.x, b.y, c.x, c.y);
            context.stroke();
        }
    }

    getNodeColour(node, lightness) {
        return getHueColour(Math.max(0, node) / this.nodeCount, lightness);
    }

    /* A node's blocks as a picture, in which only the tiles that have changed are painted anew. A tile that is
     * large enough fills from the bottom, and a small one fades in. */
    renderTiles(held) {
        const count = this.run.tiles;
        let columns = Math.ceil(Math.sqrt(count));
        while (count % columns !== 0 && columns * columns < 2 * count) {
            columns++;
        }
        const side = Math.max(2, Math.floor(96 / columns));
        const gap = side > 10 ? 2 : 0;
        if (!held.picture) {
            const size = { width: columns * side, height: Math.ceil(count / columns) * side };
            held.picture = Object.assign(document.createElement("canvas"), size);
        }
        const context = held.picture.getContext("2d");
        for (const [tile, { colour, level }] of held.changed) {
            const [x, y] = [tile % columns * side, Math.floor(tile / columns) * side];
            const height = gap ? (side - gap) * level : side * Math.sign(level);
            context.clearRect(x, y, side, side);
            context.globalAlpha = gap ? 1 : 0.15 + 0.85 * level;
            context.fillStyle = this.getNodeColour(colour, 52);
            context.fillRect(x + gap / 2, y + side - gap / 2 - height, side - gap, height);
        }
        held.changed.clear();
        return held.picture;
    }

    drawName(vertex, x, y) {
        const context = this.context;
        context.lineWidth = 4;
        context.strokeStyle = "#f7f7f7";
        context.strokeText(vertex.name, x, y);
        context.fillStyle = vertex.isDown ? COLOURS.critical : COLOURS.text;
        context.fillText(vertex.name, x, y);
    }

    drawVertex(vertex, time, isComputing, isSelected) {
        const context = this.context;
        const { x, y } = this.toCanvas(vertex);
        const half = this.half;
        const rise = vertex.isSwitch ? half / 2 : half;
        const isComplete = vertex.states && vertex.completion !== null && vertex.completion <= time;
        context.fillStyle = vertex.isSwitch && !vertex.isDown ? "#555" : "#fff";
        context.fillRect(x - half, y - rise, 2 * half, 2 * rise);
        if (vertex.states) {
            const inner = half * 0.86;
            const tiles = this.renderTiles(getNodeContents(this.run, vertex, time));
            context.drawImage(tiles, x - inner, y - inner, 2 * inner, 2 * inner);
        }
        context.setLineDash(vertex.isDown || (!vertex.isSwitch && vertex.rank < 0) ? [3, 3] : []);
        context.strokeStyle = vertex.isDown ? COLOURS.critical : isComputing ? COLOURS.busy :
            isComplete ? COLOURS.done : "#666";
        context.lineWidth = isComputing || isComplete ? Math.max(1.5, half / 8) : 1;
        context.strokeRect(x - half, y - rise, 2 * half, 2 * rise);
        context.setLineDash([]);
        if (isSelected) {
            context.strokeStyle = COLOURS.text;
            context.lineWidth = 2;
            context.strokeRect(x - half - 4, y - rise - 4, 2 * half + 8, 2 * rise + 8);
        }
        if (this.showsNames) {
            this.drawName(vertex, x, y - rise - this.fontSize * 0.65);
        }
    }

    drawVertices(time, selected) {
        const work = this.run.computing.filter(({ start, end }) => start <= time && time < end);
        const working = new Set(work.map(({ vertex }) => vertex));
        this.run.vertices.forEach((vertex) => this.drawVertex(vertex, time, working.has(vertex), vertex === selected));
    }

    /* The links are most of the work of a frame, so their picture is kept until the style of one changes. */
    drawLinks() {
        const links = this.run.links;
        const linkStyles = links.map(({ isCritical, activeCount, load }) => (
            isCritical ? CRITICAL : activeCount > 0 ? Math.min(activeCount, 9) : -Math.ceil(load * LOAD_SHADES)));
        if (!this.linkStyles || linkStyles.some((linkStyle, index) => linkStyle !== this.linkStyles[index])) {
            this.linkStyles = linkStyles;
            const width = links.length > 1000 ? 1 : Math.max(1, this.half / 11);
            const opacity = links.length > 1000 ? 0.4 : 1;
            this.traffic.clearRect(0, 0, this.width, this.height);
            this.traffic.drawImage(this.edges.canvas, 0, 0, this.width, this.height);
            for (const linkStyle of [...new Set(linkStyles)].filter(Boolean).sort((a, b) => a - b)) {
                const colour = linkStyle === CRITICAL ? COLOURS.critical : linkStyle > 0 ? COLOURS.busy :
                    `rgba(0, 114, 178, ${opacity * (0.1 - 0.7 * linkStyle / LOAD_SHADES)})`;
                const thickness = linkStyle === CRITICAL ? Math.max(2.5, width) :
                    width * Math.sqrt(Math.max(1, linkStyle));
                const matchingLinks = links.filter((link, index) => linkStyles[index] === linkStyle);
                this.stroke(this.traffic, matchingLinks, colour, thickness, width);
            }
        }
        this.context.drawImage(this.traffic.canvas, 0, 0, this.width, this.height);
    }

    /* A rounded tag with a text in it, or a disc without one. */
    drawLabel({ x, y }, text, radius, fill, border) {
        const context = this.context;
        const stretch = text ? Math.max(0, context.measureText(text).width / 2 + 4 - radius) : 0;
        context.beginPath();
        context.arc(x + stretch, y, radius, -Math.PI / 2, Math.PI / 2);
        context.arc(x - stretch, y, radius, Math.PI / 2, -Math.PI / 2);
        context.closePath();
        context.fillStyle = fill;
        context.fill();
        if (border) {
            context.strokeStyle = border;
            context.lineWidth = 2;
            context.stroke();
        }
        if (text) {
            context.fillStyle = "#fff";
            context.fillText(text, x, y + 1);
        }
    }

    /* A flow drains on all its links at once, but is drawn as one message that goes from end to end. */
    getMessagePosition(hop, time, offset) {
        const share = (time - hop.dequeued) / (hop.arrival - hop.dequeued) * hop.span - hop.depth;
        return share >= 0 && share < 1 ? this.getPointOnLink(hop.link, share, offset) : null;
    }

    /* Messages name their blocks if those tags would cover little of the picture. */
    canShowBlockLabels(inFlight) {
        const getLabelLength = (hop) => (Math.min(MAX_LABEL_LENGTH, hop.message.blocks.length) + 1) / hop.span;
        const characterCount = inFlight.reduce((sum, hop) => sum + getLabelLength(hop), 0);
        return this.half > 11 && characterCount * this.fontSize ** 2 < 0.09 * this.width * this.height;
    }

    drawMessages(inFlight, time, selected, showsBlocks) {
        const radius = showsBlocks ? this.fontSize * 0.68 : Math.max(2, this.half / 4);
        this.hitTargets = [];
        for (const hop of inFlight) {
            const message = hop.message;
            const point = this.getMessagePosition(hop, time, radius);
            if (point) {
                const border = message === selected ? COLOURS.text : hop.isCritical ? COLOURS.critical : null;
                const fill = message.phase ? getHueColour(message.phase.fraction, 40) :
                    this.getNodeColour(message.colour, 34);
                this.drawLabel(point, showsBlocks ? truncateLabel(message.blocks) : "", radius, fill, border);
                this.hitTargets.push({ ...point, item: message });
            }
        }
        for (const link of this.run.links.filter((each) => each.queue > 0)) {
            const text = this.half > 11 ? String(link.queue) : "";
            this.drawLabel(this.getPointOnLink(link, 0, -radius), text, text ? this.fontSize * 0.62 : 2, "#333", null);
        }
    }

    drawWaits() {
        const context = this.context;
        for (const wait of this.run.waits.filter(({ from, to }) => to && to !== from)) {
            const link = this.run.links.find(({ from, to }) => from === wait.from && to === wait.to) || wait;
            const colour = wait.inCycle ? COLOURS.critical : "#777";
            const tip = this.getPointOnLink(link, 1, 5);
            const near = this.getPointOnLink(link, 0.9, 5);
            const angle = Math.atan2(near.y - tip.y, near.x - tip.x);
            this.stroke(context, [link], colour, 3, 5);
            context.beginPath();
            context.moveTo(tip.x, tip.y);
            for (const side of [angle - 0.5, angle + 0.5]) {
                context.lineTo(tip.x + 16 * Math.cos(side), tip.y + 16 * Math.sin(side));
            }
            context.fillStyle = colour;
            context.fill();
        }
    }

    draw(time, selected) {
        const { run, context } = this;
        const inFlight = updateTraffic(run, time);
        context.clearRect(0, 0, this.width, this.height);
        this.drawLinks();
        if (time >= run.end) {
            this.drawWaits();
        }
        if (this.canShowBlockLabels(inFlight)) {
            this.drawVertices(time, selected);
            this.drawMessages(inFlight, time, selected, true);
        } else { // numerous messages must not hide the nodes
            this.drawMessages(inFlight, time, selected, false);
            this.drawVertices(time, selected);
        }
        return inFlight;
    }

    /* The message or vertex at a point of the canvas, or null. */
    hitTest(x, y) {
        const getDistance = (point) => Math.hypot(point.x - x, point.y - y);
        const vertices = this.run.vertices.map((vertex) => ({ ...this.toCanvas(vertex), item: vertex }));
        const nearest = this.hitTargets.concat(vertices)
            .reduce((best, point) => getDistance(point) < getDistance(best) ? point : best);
        return getDistance(nearest) <= Math.max(12, this.half * 1.4) ? nearest.item : null;
    }
}
