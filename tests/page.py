#!/usr/bin/env python3
"""usage: page.py BUILD_DIRECTORY. Plays the pages of `cubesim export html` in headless Chromium."""
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable

from browser import Browser

CUBESIM = Path(sys.argv[1]).resolve() / "cubesim"
CUBE = "base=3 dimension=2 algorithm=total-exchange/partition"


def cubesim(arguments: str, directory: Path, status: int = 0) -> str:
    done = subprocess.run([CUBESIM, *arguments.split()], cwd=directory, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout


def open_export(browser: Browser, directory: Path, arguments: str, status: int = 0,
                width: int = 1280) -> None:
    cubesim(f"export html {arguments} -o page.html", directory, status)
    browser.open(directory / "page.html", width)
    browser.value("window.clockMs = 0; performance.now = () => clockMs")  # only wait_until advances it
    assert not browser.problems, browser.problems
    assert browser.requests == [(directory / "page.html").resolve().as_uri()], browser.requests


def text(browser: Browser, element: str) -> str:
    return str(browser.value(f"document.getElementById('{element}').innerText"))


def get_details(browser: Browser) -> dict[str, str]:
    return dict(browser.value("[...document.querySelectorAll('#details dt')]"
                              ".map((term) => [term.textContent, term.nextSibling.textContent])"))


def wait_until(browser: Browser, condition: str) -> None:
    """Advances the page's clock by 50 ms a frame, however long the frames really take."""
    browser.value(f"""(async () => {{ while (!({condition})) {{
        clockMs += 50;
        await new Promise(requestAnimationFrame);
    }} }})()""")


def test_the_controls_move_the_time(browser: Browser, directory: Path) -> None:
    open_export(browser, directory, CUBE)
    by_button = {"Home": "start", "ArrowLeft": "back", " ": "play", "ArrowRight": "step", "End": "end"}
    ways: list[Callable[[str], None]] = [browser.press, lambda key: browser.click(by_button[key])]
    for use in ways:
        for key, clock in [("End", "time 24"), ("ArrowLeft", "time 11, round 2"), ("Home", "time 0, round 1"),
                           ("ArrowRight", "time 11, round 2"), ("Home", "time 0, round 1")]:
            use(key)
            wait_until(browser, "!player.animation")
            assert text(browser, "clock") == clock, (key, text(browser, "clock"))
        still = browser.value("document.getElementById('network').toDataURL()")
        use(" ")
        wait_until(browser, "player.time > 1")
        use(" ")
        assert text(browser, "play") == "Play"
        assert browser.value("player.animation === null && player.time < 24")
        assert browser.value("document.getElementById('network').toDataURL()") != still
    browser.click("slider", browser.value("document.getElementById('slider').clientWidth / 2"))
    assert abs(browser.value("player.time") - 12) < 0.2


def test_a_click_or_a_key_tells_about_a_node_or_message(browser: Browser, directory: Path) -> None:
    open_export(browser, directory, CUBE)
    browser.click("timeline", browser.value("player.timeline.timeToX(17)"), 24)  # on the critical path
    assert get_details(browser)["round"] == "2" and get_details(browser)["critical"] == "yes"
    browser.click("network", **browser.value("player.network.toCanvas(player.run.vertices[5])"))
    assert text(browser, "details").startswith("Node 12") and get_details(browser)["holds"] == "1*"
    browser.click("network", *browser.value("(({ x, y }) => [x, y])(player.network.hitTargets[0])"))
    assert text(browser, "details").startswith("Message 00 → 10") and get_details(browser)["blocks"] == "0*"
    browser.press("m")
    assert text(browser, "details").startswith("Message 00 → 20")
    browser.press("N", shift=True)
    assert text(browser, "details").startswith("Node 22")


def test_each_node_ends_with_what_the_checker_found(browser: Browser, directory: Path) -> None:
    values = "values=1,2,4,8,16,32,64,128"
    for arguments in ["dimension=3 algorithm=allreduce/rotated size=24",
                      "dimension=3 algorithm=alltoall/bruck",
                      "dimension=3 algorithm=prefix-sum/partition along=0+2",
                      "topology=fat-tree shape=2x4 algorithm=allgather/ring routing=spread",
                      "topology=torus shape=4x2 algorithm=reduce-scatter/ring placement=random",
                      "dimension=3 algorithm=shift/mimd distance=3"]:
        row = json.loads(cubesim(f"run {arguments} {values} --format jsonl", directory))
        assert row["verified"] == "yes"
        open_export(browser, directory, f"{arguments} {values}")
        browser.press("End")
        shown = {}
        for _ in range(8):
            browser.press("n")
            shown[int(get_details(browser)["rank"])] = get_details(browser)["holds"].split()
            assert get_details(browser)["result"].startswith("complete")
        for rank, outputs in enumerate(row["result"].split()):
            if "reduce-scatter" in arguments:  # a rank keeps its partial sums of the other blocks
                assert shown[rank][rank] == outputs, (arguments, rank, shown[rank])
            else:
                assert shown[rank] == outputs.split(","), (arguments, rank, shown[rank])


def test_a_deadlock_shows_its_cycle(browser: Browser, directory: Path) -> None:
    open_export(browser, directory,
                "topology=ring nodes=3 algorithm=allgather/ring-blocking send_mode=synchronous", 1)
    assert "deadlock" in text(browser, "outcome")
    expected = {str(n): f"waits for {(n + 1) % 3} to receive, in a cycle" for n in range(3)}
    assert get_details(browser) == expected


def test_users_text_stays_text(browser: Browser, directory: Path) -> None:
    title = "</script><script>window.ran = 1</script><!-- <img src=x> &amp; \\ \" \u2028"
    (directory / "named.edges").write_text("a<b> </script>\n</script> <!--\n")
    (directory / "named.json").write_text(json.dumps({
        "title": title, "topology": "graph", "file": "named.edges",
        "phases": [{"name": "<i>", "algorithm": "allgather/bruck"}]}))
    open_export(browser, directory, "named.json")
    assert browser.value("document.getElementById('title').textContent") == title
    browser.press("m")
    assert get_details(browser)["phase"] == "<i>" and "</script>" in text(browser, "details")
    assert browser.value("!window.ran && !document.querySelector('img, b, i')")


def test_any_run_plays_in_a_narrow_window(browser: Browser, directory: Path) -> None:
    for arguments in ["dimension=8 algorithm=allgather/partition",
                      "topology=ring nodes=1 algorithm=barrier/dissemination",
                      "topology=dragonfly shape=2x2x3 down=3 algorithm=pattern/uniform count=5 load=0.5",
                      "dimension=2 algorithm=tree-max/subtree levels=4",
                      "dimension=2 algorithm=scatter/recursive beta=0 mu=0"]:
        open_export(browser, directory, arguments, width=360)
        browser.value("player.run.eventTimes.slice(0, 20).forEach((time) => player.seek(time * 0.99))")
        for key in "End", "m", "n", "+", "-":
            browser.press(key)
        assert not browser.problems, (arguments, browser.problems)
        assert browser.value("(page => page.scrollWidth <= page.clientWidth)(document.documentElement)")


with Browser() as chromium, tempfile.TemporaryDirectory() as temporary_directory:
    for name, test in list(globals().items()):
        if name.startswith("test_"):
            print(name, flush=True)
            test(chromium, Path(temporary_directory))
