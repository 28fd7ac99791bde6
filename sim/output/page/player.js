/* The controls, which move the simulated time and redraw the views. */
/* global readRun, formatTime, formatOutcome, describeSelection, NetworkView, Timeline */
"use strict";

const STEP_SECONDS = 0.9;
const SLIDER_STEPS = 1000;

function getElement(id) {
    return document.getElementById(id);
}

function createTextElement(tag, text) {
    return Object.assign(document.createElement(tag), { textContent: text });
}

class Player {
    constructor(run) {
        this.run = run;
        this.network = new NetworkView(run, getElement("network"));
        this.timeline = new Timeline(run, getElement("timeline"), getElement("cursor"));
        this.time = 0;
        this.zoom = 1;
        this.selected = null;
        this.animation = null; // the running animation and its target time
    }

    showDetails() {
        const { heading, details } = describeSelection(this.run, this.selected, this.time);
        const known = details.filter(([, value]) => value);
        if (this.renderedDetails !== JSON.stringify([heading, known])) {
            this.renderedDetails = JSON.stringify([heading, known]);
            const list = createTextElement("dl", "");
            for (const [term, value] of known) {
                list.append(createTextElement("dt", term), createTextElement("dd", value));
            }
            getElement("details").replaceChildren(createTextElement("h2", heading), list);
        }
    }

    draw() {
        const { run, time } = this;
        this.inFlight = this.network.draw(time, this.selected);
        this.timeline.draw(time);
        const first = this.inFlight.reduce((min, hop) => Math.min(min, hop.message.round), Infinity);
        const last = this.inFlight.reduce((max, hop) => Math.max(max, hop.message.round), 0);
        const rounds = last === 0 ? "" : first === last ? `, round ${last}` : `, rounds ${first}–${last}`;
        getElement("clock").textContent = `time ${formatTime(run, time)}${rounds}`;
        getElement("slider").value = run.end > 0 ? time / run.end * SLIDER_STEPS : 0;
        getElement("slider").setAttribute("aria-valuetext", formatTime(run, time));
        getElement("play").textContent = this.animation && this.animation.isPlay ? "Pause" : "Play";
        this.showDetails();
    }

    resize() {
        this.network.resize(getElement("viewport").offsetWidth - 2, window.innerHeight * 0.7, this.zoom);
        this.timeline.resize(getElement("chart").clientWidth);
        this.draw();
    }

    seek(time) {
        this.animation = null;
        this.time = time;
        this.draw();
    }

    /* Moves the time on to `target`, by `rate` each second at the usual speed. */
    moveTo(target, rate, isPlay) {
        const animation = { target, isPlay };
        let before = performance.now();
        const frame = () => {
            if (this.animation === animation) {
                const now = performance.now();
                this.time = Math.min(target, this.time + rate * getElement("speed").value * (now - before) / 1000);
                before = now;
                this.animation = this.time < target ? animation : null;
                this.draw();
                requestAnimationFrame(frame);
            }
        };
        this.animation = animation;
        frame();
    }

    playOrPause() {
        if (this.animation && this.animation.isPlay) {
            this.seek(this.time);
            return;
        }
        this.time = this.time < this.run.end ? this.time : 0;
        this.moveTo(this.run.end, this.run.end / Math.min(40, Math.max(5, 2 * this.run.rounds)), true);
    }

    /* To the next time at which something arrives or ends. */
    step() {
        const from = this.animation && !this.animation.isPlay ? this.animation.target : this.time;
        const next = this.run.eventTimes.find((eventTime) => eventTime > from);
        if (next === undefined || matchMedia("(prefers-reduced-motion: reduce)").matches) {
            this.seek(next === undefined ? this.run.end : next);
        } else {
            this.moveTo(next, (next - this.time) / STEP_SECONDS, false);
        }
    }

    back() {
        this.seek(this.run.eventTimes.filter((eventTime) => eventTime < this.time).pop() || 0);
    }

    select(item) {
        this.selected = item;
        this.draw();
    }

    selectNext(items, direction) {
        const index = items.indexOf(this.selected);
        const next = index < 0 && direction < 0 ? -1 : index + direction;
        this.select(items[(next + items.length) % items.length] || null);
    }

    selectMessage(direction) {
        const inFlight = new Set(this.inFlight.map((hop) => hop.message));
        this.selectNext(this.run.messages.filter((message) => inFlight.size === 0 || inFlight.has(message)), direction);
    }

    zoomBy(factor) {
        this.zoom = Math.min(5, Math.max(1, this.zoom * factor));
        this.resize();
    }
}

function connectControls(player) {
    const actions = [
        ["start", ["Home"], () => player.seek(0)],
        ["back", ["ArrowLeft"], () => player.back()],
        ["play", [" "], () => player.playOrPause()],
        ["step", ["ArrowRight"], () => player.step()],
        ["end", ["End"], () => player.seek(player.run.end)],
        ["zoom-in", ["+", "="], () => player.zoomBy(1.5)],
        ["zoom-out", ["-"], () => player.zoomBy(1 / 1.5)],
        [null, ["n", "N"], (event) => player.selectNext(player.run.vertices, event.shiftKey ? -1 : 1)],
        [null, ["m", "M"], (event) => player.selectMessage(event.shiftKey ? -1 : 1)],
        [null, ["Escape"], () => player.select(null)],
    ];
    actions.filter(([id]) => id).forEach(([id, , act]) => getElement(id).addEventListener("click", act));
    document.addEventListener("keydown", (event) => {
        const action = actions.find(([, keys]) => keys.includes(event.key));
        if (action && !event.ctrlKey && !event.metaKey && !event.altKey && event.target !== getElement("speed")) {
            event.preventDefault();
            action[2](event);
        }
    });
    getElement("slider").addEventListener("input", (event) => {
        player.seek(event.target.value / SLIDER_STEPS * player.run.end);
    });
    getElement("network").addEventListener("click", (event) => {
        player.select(player.network.hitTest(event.offsetX, event.offsetY));
    });
    getElement("timeline").addEventListener("click", (event) => {
        const { time, message } = player.timeline.pick(event.offsetX, event.offsetY);
        player.selected = message;
        player.seek(time);
    });
    window.addEventListener("resize", () => player.resize());
}

const player = new Player(readRun(JSON.parse(getElement("run").textContent)));
document.title = getElement("title").textContent = player.run.title;
getElement("caption").textContent = player.run.caption;
getElement("notation").textContent = player.run.notation;
getElement("outcome").textContent = formatOutcome(player.run);
getElement("outcome").className = player.run.status === "ok" ? "" : "failed";
getElement("history").hidden = player.run.end === 0;
connectControls(player);
player.resize();
