import pytest

from mlcore.formats import BadFilesError, read_corpus, write_corpus
from mlcore.schema import AttributeType, Ends, Overlap, Role

FILES = {
    "annotation.conf": """\
# A comment
[entities]
!Things
\tMetal
\tOxide
-------
Device

[relations]
<SOLID>=Metal|Oxide
<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>
Coats\tFilm:<SOLID>, Base:Device
Coats\tFilm:Device, Base:<EVENT>
Same\tArg1:<ANY>, Arg2:<ANY>, <REL-TYPE>:symmetric-transitive

[events]
Heating\tTheme+:<ENTITY>, Tool?:Device
\tMelting\t<INHERIT>, Part{1-3}:Metal

[attributes]
Purity\tArg:Metal, Value:Low|High, <DEFAULT>:Low
""",
    "visual.conf": """\
[labels]
Oxide | Metal oxide | Ox
[drawing]
SPAN_DEFAULT\tbgColor:lightgreen
Metal\tfgColor:black, bgColor:#FA0
Coats\tcolor:#123456
""",
    "kb_shortcuts.conf": "M\tMetal\nC\tCoats\n",
    "docs/a.txt": "Zinc.",
}


def test_types_constraints_looks_and_keys_are_read_from_a_parent_folder(folder_of):
    schema = read_corpus([folder_of(FILES) / "docs"]).schema
    assert [span.name for span in schema.spans] == [
        "Metal",
        "Oxide",
        "Device",
        "Heating",
        "Melting",
    ]
    metal, oxide, *_, melting = schema.spans
    assert (metal.colour, metal.key) == ("#ffaa00", "m")
    assert (oxide.colour, oxide.label, oxide.short) == ("#90ee90", "Metal oxide", "Ox")
    assert melting.roles == (
        Role(name="Theme", allowed=("Metal", "Oxide", "Device"), least=1),
        Role(name="Tool", allowed=("Device",), most=1),
        Role(name="Part", allowed=("Metal",), least=1, most=3),
    )
    coats, same = schema.relations
    assert (coats.roles, coats.colour, coats.key) == (("Film", "Base"), "#123456", "c")
    assert coats.allowed == (
        Ends(sources=("Metal", "Oxide"), targets=("Device",)),
        Ends(sources=("Device",), targets=("Heating", "Melting")),
    )
    assert same.equivalence and same.allowed == ()
    assert schema.attributes == (
        AttributeType(name="Purity", targets=("Metal",), values=("Low", "High"), default="Low"),
    )


def test_a_written_configuration_reads_back_the_same(read, tmp_path):
    corpus = read(FILES)
    write_corpus(corpus.documents, corpus.schema, tmp_path / "out", "brat")
    assert read_corpus([tmp_path / "out"]).schema == corpus.schema


@pytest.mark.parametrize(
    "config",
    [
        "[entities]\nThin film",
        "[relations]\nCoats\tArg1:Metal",
        "[entitys]\nMetal",
        "[events]\nA\t:B",
    ],
)
def test_a_bad_declaration_names_its_file_and_line(read, config):
    with pytest.raises(BadFilesError, match=r"^annotation\.conf, line 2: "):
        read({"annotation.conf": config, "a.txt": "Zinc."})


def test_hierarchies_overlap_rules_and_what_only_brat_uses_are_written_back(read, tmp_path):
    lines = {
        "annotation.conf": [
            *("[entities]", "!Things", "\tMetal", "\t\tAlloy", "\tOxide", "Device", "[relations]"),
            "<OVERLAP>\tArg1:Metal, Arg2:Device|Oxide, <OVL-TYPE>:contain|equal",
            *("!Links", "\tCoats\tArg1:Metal, Arg2:Device", "[events]", "[attributes]"),
        ],
        "visual.conf": [
            *("[labels]", "Oxide | Metal oxide | MOx | Ox", "Theme | Theme | Th", "[drawing]"),
            *("SPAN_DEFAULT\tborderColor:darken", "Metal\tfgColor:white, bgColor:#112233"),
            *("Negated\tbox:crossed", "[options]", "Visual\tarcBundle:all"),
        ],
        "kb_shortcuts.conf": ["M\tMetal", "Ctrl-O\tOxide"],
        "tools.conf": ["[options]", "Sentences\tsplitter:newline"],
    }
    corpus = read({name: "\n".join(content) for name, content in lines.items()})
    assert corpus.schema.span_type("Alloy").parents == ("!Things", "Metal")
    ends = Ends(sources=("Metal",), targets=("Device", "Oxide"))
    assert corpus.schema.overlaps == (Overlap(ends=ends, ways=("contain", "equal")),)
    write_corpus([], corpus.schema, tmp_path / "out", "brat")
    written = {name: (tmp_path / "out" / name).read_text().splitlines() for name in lines}
    assert list(filter(None, written["annotation.conf"])) == lines["annotation.conf"]
    assert [line for name in lines for line in lines[name] if line not in written[name]] == []


def test_types_seen_in_data_rank_links_but_forbid_none(read):
    annotations = "T1\tMetal 0 2\tCu\nT2\tGas 3 5\tAr\nR1\tIn Arg1:T1 Arg2:T2\n"
    (relation,) = read({"a.txt": "Cu Ar", "a.ann": annotations}).schema.relations
    assert relation.seen == (("Metal", "Gas"),)
    assert relation.allows("Gas", "Gas")


def test_names_and_values_that_a_configuration_cannot_spell_still_come_back(read, tmp_path):
    lines = ["T1\t[X] 0 2\tCu", "T2\tGas 3 5\tAr", "R1\tIn a,b:T1 c:T2", "A1\tSure T1 high, or so"]
    corpus = read({"a.txt": "Cu Ar", "a.ann": "\n".join(lines)})
    report = write_corpus(corpus.documents, corpus.schema, tmp_path / "out", "brat")
    again = read_corpus([tmp_path / "out"])
    assert (again.documents, again.schema.attributes) == (
        corpus.documents,
        corpus.schema.attributes,
    )
    assert "reserved character: 3" in report.remarks()[0]


def test_rules_that_differ_between_folders_are_reported(read):
    config = "[entities]\nA\nB\n[relations]\nIs Arg1:A, Arg2:{}\n"
    files = {f"{n}/annotation.conf": config.format(end) for n, end in enumerate("AAB")}
    (remark,) = read(files).remarks()
    assert remark.startswith("2/annotation.conf: An earlier annotation.conf has other rules for Is")
