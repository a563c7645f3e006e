import json
import shlex

import pytest
from support.topics import index_of, multi_label_documents, topic_documents

from textcat_index import Document
from textcat_index.cli.main import run

LABELS = ["[red]x[/]", "tax return", "\x1b[2J"]


@pytest.fixture
def database(tmp_path):
    wrong = Document("w1x1 w1x2 w1x3 w1x4", LABELS[0], id="-it's wrong")
    index_of([*topic_documents(LABELS, 15, own_words=8), wrong], tmp_path / "index.db").close()
    return str(tmp_path / "index.db")


def test_evaluate_prints_a_json_line_for_each_method(database, capsys):
    assert run(["evaluate", database, "--method", "knn", "--method", "linear", "-k", "3", "--json"]) == 0
    knn, linear = map(json.loads, capsys.readouterr().out.splitlines())
    assert (knn["method"], knn["options"]["k"], list(knn["comparisons"])) == ("knn", 3, ["linear"])
    assert all(0.9 < linear[key] < 1 for key in ("accuracy", "micro_f1", "macro_f1"))
    assert linear["coverage"] == 1
    assert [figures["label"] for figures in linear["classes"]] == sorted(LABELS)


def test_evaluate_prints_tables_and_the_t_tests(database, capsys):
    assert run(["evaluate", database, "--method", "linear", "--method", "bayes"]) == 0
    printed = capsys.readouterr().out
    for expected in (
        "5-fold",
        "Paired t tests",
        "linear\tbayes\t",
        "[red]x[/]\ttax return\t1",
        "--min-confidence",
    ):
        assert expected in printed
    assert "\x1b" not in printed


def test_evaluate_reads_a_test_source_with_its_options_and_writes_a_report(database, tmp_path, capsys):
    source, report = tmp_path / "test.csv", tmp_path / "report.html"
    source.write_text("one,two\ntax return,w1x5 w1x6\ntax return,w0x5 w0x6\n")
    columns = ["--text-column", "two", "--label-column", "one"]
    options = ["--method", "centroid", "--report", str(report), "--json"]
    assert run(["evaluate", database, "--test", str(source), *columns, *options]) == 0
    assert json.loads(capsys.readouterr().out)["accuracy"] == 0.5
    assert "<b>50.0%</b>accuracy" in report.read_text("utf-8")


def test_a_test_source_may_have_several_labels_or_be_given_them(tmp_path, capsys):
    database, labelled, bare = (tmp_path / name for name in ("index.db", "labelled.jsonl", "bare.jsonl"))
    index_of(multi_label_documents(["a", "b", "c"], 90), database, multi_label=True).close()
    text = "w0x1 w1x1 w0x2 w1x2 w0x3 w1x3"
    labelled.write_text(f'{{"text": "{text}", "labels": ["a", "b"]}}\n{{"text": "w2x1", "labels": []}}\n')
    bare.write_text(f'{{"text": "{text}"}}\n')
    for source, options, documents in ((labelled, [], 2), (bare, ["--label", "a", "--label", "b"], 1)):
        assert (
            run(
                ["evaluate", str(database), "--test", str(source), "--method", "centroid", "--json", *options]
            )
            == 0
        )
        evaluation = json.loads(capsys.readouterr().out)
        assert evaluation["documents"] == documents
        assert [figures["label"] for figures in evaluation["classes"] if figures["correct"]] == ["a", "b"]


@pytest.mark.parametrize(
    "options", [["-k", "3"], ["--folds", "3", "--holdout", "0.2"], ["--skip-bad"], ["--method", "svm"]]
)
def test_wrong_usage_exits_with_2(database, options, capsys):
    assert run(["evaluate", database, *options]) == 2
    assert capsys.readouterr().out == ""


def test_the_audit_leads_straight_to_relabel(database, capsys):
    assert run(["audit", database, "--json", "--limit", "1"]) == 0
    suspect = json.loads(capsys.readouterr().out)
    assert (suspect["id"], suspect["label"], suspect["suggested"]) == ("-it's wrong", *LABELS[:2])

    assert run(["audit", database]) == 0
    printed = capsys.readouterr()
    assert printed.out.split("\t")[:4] == ["-it's wrong", *LABELS[:2], f"{suspect['score']:.3f}"]
    assert run(shlex.split(printed.err.partition("textcat ")[2])) == 0
    capsys.readouterr()
    assert run(["audit", database]) == 0
    assert tuple(capsys.readouterr()) == ("", "No label looks wrong.\n")


def test_the_audit_can_suggest_no_label_at_all(tmp_path, capsys):
    database = str(tmp_path / "index.db")
    copies = [Document("hello", labels, id=str(n)) for n, labels in enumerate([[], [], ["a"]])]
    index_of(copies, database, multi_label=True).close()
    assert run(["audit", database]) == 0
    assert run(shlex.split(capsys.readouterr().err.partition("textcat ")[2])) == 0
    with index_of([], database) as index:
        assert index.get("2").labels == ()
