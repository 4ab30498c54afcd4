"""One set of files of pairs for both readers: the Pi command answers as the host does, or refuses."""

import pytest

from n2b_edge.cli.bulk import Answers
from n2b_edge.cli.output import Output
from tests.exporters.support import model_file, rows, save

NAMES = ["target", "#tag", "Lee, Jo", "from", "to", *map(str, range(10)), *(f"n{node}" for node in range(15, 101))]
TWO = [("n40", "n41"), ("n50", "n60")]
READ_BY_BOTH = {
    "n40,n41\nn50,n60": TWO,
    "\ufeffn40,n41\r\nn50,n60\r\n": TWO,
    "n40,n41\rn50,n60\r": TWO,
    "Source;Target\nn40;n41\n\nn50;n60\n;\n": TWO,
    "# made today\n% and so on\nn40\tn41\t0.5\n# n1\tn2\nn50\tn60\t1\n": TWO,
    "  n40   n41 \nn50 n60\n": TWO,
    '"source", "target"\n"n40", "n41"\nn50 , n60\n': TWO,
    "id,src,dst\n1,n40,n41\n2,n50,n60\n": TWO,
    "id,src,dst\n1,4,5\n2,6,7\n": [("4", "5"), ("6", "7")],
    ",user,item\n0,n40,n41\n1,n50,n60\n": TWO,
    "weight,target,source\n7,n41,n40\n7,n60,n50\n": TWO,
    "source,target\ntarget,n41\n": [("target", "n41")],
    "target,n41\n": [("target", "n41")],
    "n40,intruder\nn50,n60\n": [("n40", "intruder"), TWO[1]],
    "source,target\nmallory,eve\n": [("mallory", "eve")],
    '#tag,n41\n"Lee, Jo",#tag\n': [("#tag", "n41"), ("Lee, Jo", "#tag")],
    "Lee, Jo\tn41\n": [("Lee, Jo", "n41")],
    "source,target\n3.0,4.0\n": [("3.0", "4.0")],
    "source,target\n": [],
}
REFUSED_BY_THE_PI = {
    b"mallory,eve\nn40,n41\n": "start with a header",
    b"Pairs of May\nn40,n41\n": "start with a header",
    b"id,a,b\n1,n40,n41\n": "start with a header",
    b"1,n40,n41\n2,n50,n60\n": "start with a header",
    b"from,to\nn40,n41\n": "may be a header or a pair",
    b"n40,n41\nn50\n": "line 2: a row needs two nodes",
    b"n40,n41\nn50,\n": "line 2: a row needs two nodes",
    b"n40,n41\nLee, Jo,n60\n": "line 2: 3 fields",
    b'n40,n41\n"n50,n60\n': "quote is left open",
    "n40,n41\n".encode("utf-16"): "not UTF-8",
    b"x" * 100_000: "too long",
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save(tmp_path_factory.mktemp("pairs") / "model.n2b", model_file(names=NAMES))


@pytest.fixture
def on_host(model, capfd):
    def check(path):
        Answers(model, Output("source", "target", "verdict", "logit", "probability")).check(path, None, 0.01)
        return capfd.readouterr().out

    return check


@pytest.mark.parametrize("text", READ_BY_BOTH)
def test_both_read_the_same_pairs(n2b, on_host, model, tmp_path, text):
    (tmp_path / "pairs").write_bytes(text.encode())
    answers = n2b("check", "--pairs", tmp_path / "pairs", "-m", model).stdout
    assert [(row["source"], row["target"]) for row in rows(answers)] == READ_BY_BOTH[text]
    assert answers == on_host(tmp_path / "pairs")


@pytest.mark.parametrize("content", REFUSED_BY_THE_PI, ids=lambda content: repr(content[:30]))
def test_the_pi_refuses_rather_than_guesses(n2b, model, tmp_path, content):
    (tmp_path / "pairs").write_bytes(content)
    assert REFUSED_BY_THE_PI[content] in n2b("check", "--pairs", tmp_path / "pairs", "-m", model, ok=False).stderr


def test_the_host_reports_two_strangers_in_the_first_row(on_host, tmp_path):
    (tmp_path / "pairs").write_text("mallory,eve\nn40,n41\n")
    assert rows(on_host(tmp_path / "pairs"))[0]["verdict"] == "unknown"
