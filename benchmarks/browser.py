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
files.items.add(new File([%s], "new.csv"));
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


def dropped(text):
    return in_browser(DROP % json.dumps(text).replace("<", "\\u003c"))
