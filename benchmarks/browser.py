"""The calculator in c.html, driven in Chromium."""

import base64
import json
import re
import subprocess
import threading
from pathlib import Path
from urllib.parse import unquote

DROP = """
const files = new DataTransfer();
files.items.add(new File([text], "new.csv"));
byId("result").replaceChildren();
document.dispatchEvent(new DragEvent("drop", { dataTransfer: files }));
while (!byId("result").children.length) await new Promise((go) => setTimeout(go, 1));
const link = document.querySelector("#result a");
return link ? (await fetch(link.href)).text() : byId("result").textContent;
"""


def in_browser(script):
    """What the script returns, once the page is ready."""
    tell = "(x) => console.log('<<' + btoa(encodeURIComponent(x)) + '>>')"
    run = f"ready.then(async () => {{{script}}}).catch(String).then({tell})"
    Path("driven.html").write_text(Path("c.html").read_text() + f"<script>{run}</script>")
    command = [
        "chromium",
        "--headless",
        "--no-sandbox",
        "--enable-logging=stderr",
        "--user-data-dir=profile",
    ]
    command += [
        "--disable-background-networking",
        "--disable-gpu",
        "--remote-debugging-port=0",  # or it would end as soon as the page has loaded
        Path("driven.html").absolute().as_uri(),
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as browser:
        watchdog = threading.Timer(120, browser.terminate)
        watchdog.start()
        found = next(
            filter(None, (re.search("<<(.*)>>|(Uncaught.*)", line) for line in browser.stderr))
        )
        watchdog.cancel()
        browser.terminate()
    assert not found[2], found[2]
    return unquote(base64.b64decode(found[1]).decode())


def each_dropped(*texts):
    """For each text, the file that the page makes of it, or else the page's message."""
    quoted = json.dumps(texts).replace("<", "\\u003c")
    script = f"""
        const found = [], drop = async (text) => {{{DROP}}};
        for (const text of {quoted}) found.push(await drop(text));
        return JSON.stringify(found);
    """
    return json.loads(in_browser(script))


def dropped(text):
    return each_dropped(text)[0]
