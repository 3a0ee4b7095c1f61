import itertools
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bndegree as bn
from tests.files.strategies import describe_network, draw_corrupted_bytes, draw_network

SUFFIXES = [".bif", ".bifxml", ".net"]
SAVED_DIRECTORY = Path(__file__).parent / "saved"
BIF_TEMPLATE = """network n {}
variable A { type discrete [2] {a0, a1}; }
variable B { type discrete [2] {b0, b1}; }
probability (A) { table 0.5, 0.5; }
probability (B | A) { %s }
"""
SAVED_NETWORK = bn.Network(
    {"M. Work": [], "size": ["M. Work"], "alone": []},
    {"M. Work": [[0.25, 0.75]], "size": [[0.1, 0.2, 0.7], [1 / 3, 2 / 3, 0]], "alone": [[1.0]]},
    {"M. Work": ["no", "yes"], "size": ["(0, 5]", "<140", "größer"], "alone": ["None"]},
)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("networks")


def read_text(directory, text, name="net.bif", reader=bn.read_network):
    (directory / name).write_text(text, encoding="utf-8")
    return reader(directory / name)


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".bif.gz"])
@given(network=draw_network())
def test_save_then_load_is_the_identity(directory, suffix, network):
    network.write(directory / f"net{suffix}")
    assert describe_network(bn.read_network(directory / f"net{suffix}")) == describe_network(
        network
    )


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_files_saved_by_the_first_release_stay_readable(suffix):
    assert describe_network(
        bn.read_network(SAVED_DIRECTORY / f"awkward{suffix}")
    ) == describe_network(SAVED_NETWORK)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_byte_order_mark_and_windows_line_ends_change_nothing(directory, suffix):
    text = (SAVED_DIRECTORY / f"awkward{suffix}").read_text(encoding="utf-8").replace("\n", "\r\n")
    assert describe_network(
        read_text(directory, "\ufeff" + text, f"net{suffix.upper()}")
    ) == describe_network(SAVED_NETWORK)


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(data=st.data())
def test_corrupted_file_raises_with_its_name_or_is_a_valid_network(directory, suffix, data):
    path = directory / f"damaged{suffix}"
    path.write_bytes(
        data.draw(draw_corrupted_bytes((SAVED_DIRECTORY / f"awkward{suffix}").read_bytes()))
    )
    try:
        outcome = bn.read_network(path)
    except bn.InputError as error:
        outcome = str(error)
    if isinstance(outcome, str):
        assert path.name in outcome
    else:
        assert all(np.allclose(table.sum(axis=1), 1) for table in outcome.tables.values())


@pytest.mark.parametrize(
    "table",
    [
        "(a1) 0.2, 0.8; (a0) 0.9, 0.1;",
        "table 0.9, 0.2, 0.1, 0.8;",
        "default 0.2 0.8; (a0) 0.9 0.1;",
    ],
)
def test_bif_table_syntaxes_are_equivalent(directory, table):
    assert read_text(directory, BIF_TEMPLATE % table).tables["B"].tolist() == [
        [0.9, 0.1],
        [0.2, 0.8],
    ]


def test_child_state_changes_fastest_in_an_xmlbif_table(directory):
    text = """<BIF><NETWORK>
    <VARIABLE><NAME>A</NAME><OUTCOME>a0</OUTCOME><OUTCOME>a1</OUTCOME></VARIABLE>
    <VARIABLE><NAME>B</NAME><OUTCOME>b0</OUTCOME><OUTCOME>b1</OUTCOME></VARIABLE>
    <DEFINITION><FOR>A</FOR><TABLE>0.5 0.5</TABLE></DEFINITION>
    <DEFINITION><FOR>B</FOR><GIVEN>A</GIVEN><TABLE>0.9 0.1 0.2 0.8</TABLE></DEFINITION>
    </NETWORK></BIF>"""
    network = read_text(directory, text, "net.bifxml")
    assert network.probability("B", "b0", {"A": "a0"}) == 0.9
    assert network.probability("B", "b0", {"A": "a1"}) == 0.2


def test_a_rounded_table_loads_and_samples(directory):
    text = "variable A {type discrete [3] {x,y,z};} probability (A) {table %s;}"
    network = read_text(directory, text % ", ".join(["0.3333333"] * 3))
    assert set(network.sample(300).to_numpy().ravel()) == {0, 1, 2}


def test_fractions_are_read_exactly_for_the_reference(directory):
    text = BIF_TEMPLATE % "(a0) 1/48, 47/48; (a1) 0.1, 0.9;"
    network = read_text(directory, text, reader=bn.read_exact_network)
    assert [row[0] for row in network.tables["B"]] == [Fraction(1, 48), Fraction(1, 10)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BIF_TEMPLATE % "(a0) 0.5, 0.4; (a1) 0.5, 0.5;", "'B' sums to 0.9"),
        (BIF_TEMPLATE % "(a0) 0.5, 0.5;", r"line 5: .* lacks the row \('a1'\)"),
        (BIF_TEMPLATE % "(a0) 0.5, 0.5; (a0) 0.5, 0.5;", "line 5: .* is a duplicate"),
        (BIF_TEMPLATE % "(a2) 0.5, 0.5;", "line 5: 'a2' is not a state of 'A'"),
        (BIF_TEMPLATE % "table 1.5, 1, -0.5, 0;", "'B' must be >= 0"),
        (BIF_TEMPLATE % "table 1, 1, 0;", "line 5: 'B' needs 4"),
        (BIF_TEMPLATE.replace("variable B", "varible B"), "net.bif: line 3: syntax error"),
        (BIF_TEMPLATE.replace("(A) { table", "(A | B) { default") % "default 1 0;", "has a cycle"),
        ("", "empty"),
    ],
)
def test_invalid_bif_file_raises_with_the_cause(directory, text, message):
    with pytest.raises(bn.InputError, match=message):
        read_text(directory, text)


@pytest.mark.parametrize(
    ("name", "text"), [("net.net", "net {}\n\nnode A }"), ("net.bifxml", "<BIF>\n<A>\n</BIF>")]
)
def test_a_syntax_error_gives_the_file_and_the_line(directory, name, text):
    with pytest.raises(bn.InputError, match=f"{name}: line 3"):
        read_text(directory, text, name)


def test_oversized_table_raises_with_the_size_and_an_alternative(directory):
    names = [f"V{index}" for index in range(41)]
    text = "".join(f"variable {name} {{type discrete [2] {{a, b}};}}\n" for name in names)
    text += f"probability (V0 | {', '.join(names[1:])}) {{default 0.5, 0.5;}}"
    with pytest.raises(bn.TooLargeError, match=r"2\^41 entries.*fewer parents"):
        read_text(directory, text)


def test_xml_entities_are_rejected(directory):
    with pytest.raises(bn.InputError, match="not declare entities"):
        read_text(directory, '<!DOCTYPE BIF [<!ENTITY a "b">]><BIF>&a;</BIF>', "net.xml")


def test_names_are_escaped_in_dot(directory):
    name = 'a" -> "b\\'
    bn.Network({name: [], "<b>&": [name]}, {name: [[1]], "<b>&": [[1]]}).write(
        directory / "net.dot"
    )
    assert (directory / "net.dot").read_text().splitlines()[1:4] == [
        r'  "a\" -> \"b\\" [label="a\" -> \"b\\"];',
        '  "<b>&" [label="<b>&amp;"];',
        r'  "a\" -> \"b\\" -> "<b>&";',
    ]


def test_a_learned_node_without_arcs_survives_saving(directory):
    rows = [[0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]] * 10
    bn.learn(rows, 2).network.write(directory / "net.bif")
    network = bn.read_network(directory / "net.bif")
    assert (len(network.variables), len(network.arcs)) == (3, 1)


def test_every_public_network_loads_and_saves_without_loss(public_data, directory):
    paths = [*public_data.glob("networks/*"), *public_data.glob("formats/*")]
    assert len(paths) >= 15
    for path, suffix in zip(sorted(paths), itertools.cycle(SUFFIXES)):
        network = bn.read_network(path)
        network.write(directory / f"net{suffix}")
        assert describe_network(bn.read_network(directory / f"net{suffix}")) == describe_network(
            network
        )


@pytest.mark.parametrize(
    "pair",
    [
        ("networks/alarm.bif", "formats/alarm.net"),
        ("formats/dog_javabayes.bif", "formats/dog.bifxml"),
    ],
)
def test_two_public_files_of_one_network_agree_in_every_entry(public_data, pair):
    first, second = (bn.read_network(public_data / name) for name in pair)
    assert set(first.variables) == set(second.variables)
    for child, parents in first.graph.items():
        for *context, state in itertools.product(*map(first.states.get, [*parents, child])):
            entry = child, state, dict(zip(parents, context, strict=True))
            assert first.probability(*entry) == pytest.approx(second.probability(*entry), abs=1e-7)


def test_dog_network_has_the_published_entry(public_data):
    network = bn.read_network(public_data / "formats/dog_javabayes.bif")
    given = {"bowel-problem": "true", "family-out": "false"}
    assert network.probability("dog-out", "true", given) == 0.97


@pytest.mark.parametrize("row", [[0.5, 0.499], [0.5, 0.501], [0.333, 0.333, 0.333], [0.999]])
def test_row_sum_at_the_tolerance_is_normalized(row):
    assert bn.Network({"A": []}, {"A": [row]}).tables["A"].sum() == pytest.approx(1, abs=1e-15)


def test_row_sum_beyond_the_tolerance_is_rejected():
    with pytest.raises(bn.InputError, match=r"sums to 0.9989; it must be within 0.001"):
        bn.Network({"A": []}, {"A": [[0.5, 0.4989]]})


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "windows-1252", "UTF-16"])
def test_xml_is_decoded_as_it_declares(directory, encoding):
    text = (SAVED_DIRECTORY / "awkward.bifxml").read_text(encoding="utf-8")
    (directory / "net.xml").write_bytes(text.replace("UTF-8", encoding).encode(encoding))
    network = bn.read_network(directory / "net.xml")
    assert describe_network(network) == describe_network(SAVED_NETWORK)


def test_whitespace_before_the_xml_declaration_is_ignored(directory):
    text = "\n  " + (SAVED_DIRECTORY / "awkward.bifxml").read_text(encoding="utf-8")
    network = read_text(directory, text, "net.xml")
    assert describe_network(network) == describe_network(SAVED_NETWORK)
    with pytest.raises(bn.InputError, match="line 3: syntax error"):
        read_text(directory, text.replace("<BIF", "<<BIF"), "net.xml")
