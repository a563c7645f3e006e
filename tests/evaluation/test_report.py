import html
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from support.topics import index_of, multi_label_documents, topic_documents

from textcat_index import Document, MissingExtraError, TextcatError, UsageError

HOSTILE = [
    "<script>document.title='run'</script>",
    '"><img src=x onerror="document.title=1">',
    "$x^$ {{ 1 + 1 }}",
    "退款 =1+1",
    "long" * 60,
]

# Run in the page once it has loaded: what a reader would see.
PROBE = """<script id="probe">addEventListener("load", () => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const shown = () => all(".method").filter(method => method.offsetHeight).map(method => method.id);
  const middle = (box, axis) => box[axis] + box[axis == "x" ? "width" : "height"] / 2;
  const nameAt = (names, cell, axis) => names.find(([box]) =>
    Math.abs(middle(box, axis) - middle(cell.getBoundingClientRect(), axis)) < 2)?.[1];
  all("details").forEach(details => details.open = true);
  const first = document.querySelector(".method");
  const facts = {
    title: document.title,
    overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    images: all("img").map(image => image.naturalWidth > 0 && image.src.startsWith("data:")),
    scripts: all("script:not(#probe)").length,
    classes: all(".classes td.name", first).map(cell => cell.textContent.trim()),
    matrices: all(".matrix", first).map(matrix => {
      const [rows, columns] = [".rows div", ".columns div"].map(selector =>
        all(selector, matrix).map(name => [name.getBoundingClientRect(), name.textContent]));
      return all(".cells div", matrix).map(cell =>
        [nameAt(rows, cell, "y"), nameAt(columns, cell, "x"), Number(cell.textContent)]);
    }),
    tabs: [shown(), ...all("label").map(tab => (tab.click(), shown()))],
  };
  document.body.textContent = JSON.stringify(facts);
})</script>"""


@pytest.fixture
def seen_in_browser(tmp_path):
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if browser is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update", "--window-size=1280,900"]
    flags += [f"--user-data-dir={tmp_path / 'profile'}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")

    def seen(report):
        # Without its policy the page runs the probe, and would run a label that was not escaped.
        page, policies = re.subn(
            '<meta http-equiv="Content-Security-Policy".*', "", report.read_text("utf-8")
        )
        assert policies == 1
        probed = tmp_path / "probed.html"
        probed.write_text(page.replace("</head>", f"{PROBE}</head>"), "utf-8")
        run = subprocess.run(
            [browser, *flags, "--dump-dom", probed.as_uri()], capture_output=True, timeout=180
        )
        assert run.returncode == 0, run.stderr
        facts = json.loads(html.unescape(re.search("<body>(.*)</body>", run.stdout.decode(), re.DOTALL)[1]))
        assert (facts["overflow"], facts["scripts"]) == (0, 0)
        assert all(facts["images"])
        return facts

    return seen


def cells_of(evaluation):
    right = {(c.label, c.label, c.correct) for c in evaluation.classes if c.correct}
    return right | {(pair.label, pair.predicted, pair.count) for pair in evaluation.confusions}


def test_two_classes_and_several_methods(tmp_path, seen_in_browser):
    with index_of(topic_documents(["ham", "spam"], 40, own_words=2)) as index:
        linear, _ = index.evaluate(method=["linear", "knn"], report=tmp_path / "report.html")
    facts = seen_in_browser(tmp_path / "report.html")
    assert [set(map(tuple, matrix)) for matrix in facts["matrices"]] == [cells_of(linear)]
    assert facts["tabs"] == [["linear"], ["linear"], ["knn"]]
    assert len(facts["images"]) == 3


def test_150_classes_with_hostile_labels_texts_and_ids(tmp_path, seen_in_browser):
    labels = HOSTILE + [f"class {number}" for number in range(145)]
    documents = [
        Document(f"{HOSTILE[0]} {d.text}", d.label, id=f"{HOSTILE[1]}{d.id}")
        for d in topic_documents(labels, 5, own_words=3)
    ]
    with index_of(documents, tmp_path / "<img src=x>.db") as index:
        [evaluation] = index.evaluate(method="centroid", report=tmp_path / "report.html")
    facts = seen_in_browser(tmp_path / "report.html")
    glance, whole = (set(map(tuple, matrix)) for matrix in facts["matrices"])
    assert whole == cells_of(evaluation)
    worst = evaluation.confusions[0]
    assert (worst.label, worst.predicted, worst.count) in glance
    assert glance < whole and len({row for row, _, _ in glance}) <= 24
    assert sorted(facts["classes"]) == sorted(labels)
    assert facts["title"].endswith("<img src=x>.db")
    assert evaluation.mistakes and facts["images"] == []


def test_the_page_holds_the_figures_top_words_and_mistakes(tmp_path):
    labels = ["a", "b\x1b[31m", "c"]
    with index_of(multi_label_documents(labels, 60), multi_label=True) as index:
        test = [*multi_label_documents(labels[:2], 20, seed=1), Document("w0x1 w0x2 w0x3", "unknown")]
        [evaluation] = index.evaluate(test, report=tmp_path / "report.html")
        descriptions = index.describe_labels()
    page = (tmp_path / "report.html").read_text("utf-8")
    assert f"<b>{evaluation.macro_f1:.1%}</b>macro F1" in page
    assert all(f"<bdi>{term}</bdi>" in page for one in descriptions for term in one.top_terms)
    assert "w0x1 w0x2 w0x3" in page
    assert r"b\x1b[31m" in page and "\x1b" not in page


def test_a_report_in_which_nothing_was_answered(tmp_path):
    with index_of([("red", "a"), ("5", "b")]) as index:
        index.evaluate(report=tmp_path / "report.html")
    assert "<b>0.0%</b>answered" in (tmp_path / "report.html").read_text("utf-8")


def test_a_report_overwrites_no_index_and_names_what_it_cannot_write(tmp_path):
    (tmp_path / "folder.html").mkdir()
    with index_of(topic_documents(["a", "b"], 5), tmp_path / "index.db") as index:
        with pytest.raises(UsageError, match=r"must end in \.html"):
            index.evaluate(method="knn", report=tmp_path / "index.db")
        for path in (tmp_path / "absent" / "report.html", tmp_path / "folder.html"):
            with pytest.raises(TextcatError, match="Cannot write"):
                index.evaluate(method="knn", report=path)
        index.check()


def test_a_missing_extra_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    monkeypatch.delitem(sys.modules, "textcat_index.evaluation.report", raising=False)
    monkeypatch.delattr("textcat_index.evaluation.report", raising=False)
    with index_of([]) as index, pytest.raises(MissingExtraError, match=re.escape('pip install ".[report]"')):
        index.evaluate(report=tmp_path / "report.html")
