import pytest

from runtime.config.document import read


@pytest.fixture
def parse(write):
    return lambda text: read(write({"a.yaml": text}), "a.yaml")


@pytest.mark.parametrize("text", ["Yes", "No", "on", "09:00", "2027-01-04", "00123", "+4420", "1_000", ".inf", "1e999"])
def test_what_only_looks_typed_stays_text(parse, text):
    assert parse(f"%YAML 1.1\n---\na: {text}").data == {"a": text}


def test_json_types_are_kept_and_keys_are_text(parse):
    data = parse('{1: 2, true: false, 1.10: -0.5, null: ~, s: !!str 3, e: "\\ud83d\\ude00"}').data
    assert data == {"1": 2, "true": False, "1.10": -0.5, "null": None, "s": "3", "e": "😀"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_saved_on_windows_read_the_same(parse, encoding):
    document = parse("a: café\r\nb: |\r\n  x\r\n  y\r\nc: 1\r\n".encode(encoding))
    assert document.data == {"a": "café", "b": "x\ny\n", "c": 1}
    assert document.lines[("c",)] == 5


def test_aliases_and_merges_are_copies(parse):
    data = parse("a: &x {m: [1], n: 2}\nb: {n: 3, <<: *x}\nc: *x").data
    assert data["b"] == {"m": [1], "n": 3}
    assert data["c"] == data["a"]
    assert data["c"]["m"] is not data["a"]["m"]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a: 1\nb: 2\na: 3", 3, "duplicate key; the first is on line 1"),
        ("a: 1\nchannel: #finance", 2, "has no value"),
        ("a: {say: Hello, world}", 1, "has no value"),
        ("a: 1\nsay: {{ input.a }}", 2, "starts with {{"),
        ("who: [@finance]", 1, "starts with @"),
        ("when: ! approved", 1, "starts with !"),
        ("a: !!python/name:os.getcwd", 1, "tags are not read"),
        ("say: *bold*", 1, "starts with *"),
        ("a: &a [*a]", 1, "no such anchor"),
        ("a:\n\tb: 1", 2, "not tabs"),
        ("say: Note: this", 1, "put quotes"),
        ("a: 1\n---\nb: 2", 3, "second YAML document"),
        ("a:\u00a0b", 1, "no-break spaces"),
        ("- a", 1, "must be a mapping"),
        ("a: 1\nb: café".encode("cp1252"), 2, "UTF-8"),
        pytest.param(BOMB, 1, "too large", id="alias bomb"),
        pytest.param("a: " + "[" * 100_000, 1, "nested more than 40", id="deep"),
        pytest.param("a: " + "x" * 600_000, 1, "larger than 512 KiB", id="huge"),
    ],
)
def test_what_could_be_misread_is_refused(parse, text, line, cause):
    [problem] = parse(text).problems
    assert cause in problem.message
    assert problem.line == line


def test_text_cut_off_by_a_hash_is_pointed_out(parse):
    [warning] = parse("a: fine # a comment\nsay: Ask in #finance").warnings
    assert warning.line == 2
