#!/usr/bin/env bash
# Feeds each export to the program that it is for, with text that must stay text.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/common.sh"

cat >hostile.json <<'END'
{"title": "'`touch ran`' \"`touch ran`\" @x #y \\\n&amp; <b> %s \\ it's @GPVAL_TERM 5%",
 "label": ["`touch ran`'; system('touch ran'); '", "=1+1\r\n2 %d"],
 "dimension": 2, "algorithm": "allreduce/partition", "jitter": 0.1, "repeats": 3}
END
for axis in size label; do
    cubesim run hostile.json size=1,8,64 --format gnuplot --x "$axis" | gnuplot >"$axis.svg"
done
cubesim export dot hostile.json label=x | dot -Tsvg >network.svg
cubesim export svg hostile.json label=x -o rounds.svg
cubesim export dot base=3 dimension=2 algorithm=total-exchange/partition | dot -Tjson >layout.json
cubesim export network base=3 dimension=2 -o layout.svg
cubesim export trace topology=ring nodes=5 algorithm=allreduce/ring size=1kB beta=1us bandwidth=3GB/s -o thirds.json
cubesim export trace topology=switch nodes=5 algorithm=alltoall/direct size=1kB beta=1us bandwidth=3GB/s -o flows.json
cubesim export trace hostile.json label=x jitter=0 -o trace.json
cubesim run hostile.json -o rows.csv
cubesim run hostile.json -o rows.jsonl
[ ! -e ran ] || fail "a title or label was run"
printf '0,2us\n1000,3us\n' >pingpong.csv
cubesim fit pingpong.csv --format gnuplot | gnuplot | grep -c 'fitted line' >/dev/null

/usr/bin/python3 - <<'END'
import json
from xml.etree import ElementTree

import pandas

config = json.load(open("hostile.json"))
for picture in "size.svg", "label.svg", "network.svg", "rounds.svg":
    text = "".join(ElementTree.parse(picture).getroot().itertext())
    assert "'`touch ran`' \"`touch ran`\" @x #y \\" in text and "&amp; <b> %s \\ it's @GPVAL_TERM 5%" in text, picture
assert "=1+1" in open("label.svg").read() and "2 %d" in open("label.svg").read()

assert list(pandas.read_json("rows.jsonl", lines=True).label) == config["label"]
table = pandas.read_csv("rows.csv")
assert list(table.label) == [config["label"][0], "'" + config["label"][1]] and table.time.dtype == float

# Graphviz puts the nodes where the SVG does, but for a shift and the direction of y.
dot = [[float(number) for number in node["pos"].split(",")] for node in json.load(open("layout.json"))["objects"]]
svg = [(float(name.get("x")), float(name.get("y"))) for name in ElementTree.parse("layout.svg").iter() if name.get("class") == "name"]
assert len(dot) == len(svg) == 9
for (x, y), (u, v) in zip(dot, svg):
    assert abs(x - dot[0][0] - (u - svg[0][0])) < 0.5 and abs(dot[0][1] - y - (v - svg[0][1])) < 0.5

# Slices on one track do not overlap once each number is rounded to Perfetto's nanoseconds.
for name in "thirds.json", "flows.json":
    ends = {}
    slices = [event for event in json.load(open(name))["traceEvents"] if event["ph"] == "X"]
    for event in slices:
        assert round(event["ts"] * 1000) >= ends.get((event["pid"], event["tid"]), 0), (name, event)
        ends[event["pid"], event["tid"]] = round(event["ts"] * 1000) + round(event["dur"] * 1000)
    assert len(slices) >= 20

trace = json.load(open("trace.json"))
assert trace["otherData"]["title"] == config["title"]
tracks = [event for event in trace["traceEvents"] if event["name"] == "thread_name"]
hops = [(event["ts"], event["dur"]) for event in trace["traceEvents"] if event["ph"] == "X" and event["pid"] == 2]
assert len(tracks) == 4 + 8 and sorted(hops) == [(0, 11)] * 4 + [(11, 11)] * 4
END
