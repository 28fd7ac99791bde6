/* When each link is busy, under a row for the critical path. */
/* global COLOURS, getHueColour, sizeCanvas, formatLinkName, formatTime */
/* exported Timeline */
"use strict";

const ROW_HEIGHT = 16;
const MAX_HEIGHT = 480;

class Timeline {
    constructor(run, canvas, cursor) {
        this.run = run;
        this.canvas = canvas;
        this.cursor = cursor;
        const order = new Map(run.vertices.map((vertex, index) => [vertex, index]));
        this.links = run.links.filter((link) => link.hops.length > 0);
        this.links.sort((a, b) => order.get(a.from) - order.get(b.from));
        this.row = Math.min(ROW_HEIGHT, MAX_HEIGHT / this.links.length);
        this.top = ROW_HEIGHT * (2 + run.phases.length) + 4;
    }

    timeToX(time) {
        return this.left + (this.run.end > 0 ? time / this.run.end : 0) * this.width;
    }

    drawBar(context, { start, end }, y, height, colour) {
        const length = this.timeToX(end) - this.timeToX(start);
        context.fillStyle = colour;
        context.fillRect(this.timeToX(start), y, length > 4 ? length - 1 : Math.max(length, 0.5), height);
    }

    drawLabel(context, text, y) {
        context.fillStyle = COLOURS.text;
        context.textAlign = "right";
        context.fillText(text, this.left - 6, y, this.left - 8);
    }

    drawAxis(context) {
        const minStep = this.run.end / Math.max(1, this.width / 90);
        const power = 10 ** Math.floor(Math.log10(minStep));
        const step = power * [1, 2, 5, 10].find((factor) => factor * power >= minStep);
        context.textAlign = "center";
        for (let tick = 0; minStep > 0 && tick * step <= this.run.end; tick++) {
            context.fillStyle = "#e4e4e4";
            context.fillRect(this.timeToX(tick * step), ROW_HEIGHT, 1, this.canvas.height);
            context.fillStyle = "#555";
            context.fillText(formatTime(this.run, tick * step), this.timeToX(tick * step), ROW_HEIGHT / 2);
        }
    }

    resize(width) {
        this.left = 104;
        this.width = width - this.left - 24;
        const context = sizeCanvas(this.canvas, width, this.top + this.row * this.links.length + 10);
        context.font = "12px Helvetica, Arial, sans-serif";
        this.drawAxis(context);
        this.drawLabel(context, "critical path", 1.5 * ROW_HEIGHT);
        for (const leg of this.run.critical) {
            this.drawBar(context, leg, ROW_HEIGHT + 2, ROW_HEIGHT - 4, leg.hop ? COLOURS.critical : "#777");
        }
        this.run.phases.forEach((phase, index) => {
            this.drawLabel(context, phase.name, (index + 2.5) * ROW_HEIGHT);
            const colour = getHueColour(phase.fraction, 40);
            this.drawBar(context, phase, (index + 2) * ROW_HEIGHT + 2, ROW_HEIGHT - 4, colour);
        });
        const every = Math.ceil(13 / this.row);
        for (const isCritical of [false, true]) {
            const colour = isCritical ? COLOURS.critical : this.run.flows ? "rgba(86, 160, 210, 0.55)" : "#8ec1e2";
            const height = Math.max(this.row > 5 ? this.row - 2 : this.row, isCritical ? 2 : 1);
            this.links.forEach((link, index) => {
                const y = this.top + index * this.row;
                if (isCritical && index % every === 0) {
                    this.drawLabel(context, formatLinkName(link), y + Math.max(this.row, 6) / 2);
                }
                link.hops.filter((hop) => Boolean(hop.isCritical) === isCritical)
                    .forEach((hop) => this.drawBar(context, { start: hop.start, end: hop.finish }, y, height, colour));
            });
        }
    }

    draw(time) {
        this.cursor.style.left = `${this.timeToX(time) - 1}px`;
    }

    /* The time at a point of the canvas, and the message there, or null. */
    pick(x, y) {
        const time = Math.min(1, Math.max(0, (x - this.left) / this.width)) * this.run.end;
        const link = this.links[Math.floor((y - this.top) / this.row)];
        const onPath = this.run.critical.filter((leg) => leg.hop && y < 2 * ROW_HEIGHT).map((leg) => leg.hop);
        const hop = (link ? link.hops : onPath).find(({ dequeued, finish }) => dequeued <= time && time <= finish);
        return { time, message: hop ? hop.message : null };
    }
}
