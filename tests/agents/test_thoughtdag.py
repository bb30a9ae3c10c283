import json
from pathlib import Path

import pytest

[CANVAS] = (Path(__file__).parents[1] / "fixtures" / "thoughtdag").rglob("*.thoughtdag.json")


def place(home, folder=".thoughtdag/canvases", name=CANVAS.name, **changes):
    """Write the canvas, with changes to the data of the named nodes."""
    canvas = json.loads(CANVAS.read_text())
    for node in canvas["nodes"]:
        node["data"] |= changes.get(node["id"], {})
    return home.write(f"{folder}/{name}", json.dumps(canvas)).parent


@pytest.mark.parametrize(
    ("target", "turns"), [("elasticity.pdf", [0, 1]), ("arxiv:2401.00001", [1]), ("https://example.com/tea", [2])]
)
def test_why_answers_for_attachments_papers_and_links(home, target, turns):
    place(home)
    assert sorted(hit["turn"] for hit in home.ask("why", target)["hits"]) == turns


@pytest.mark.parametrize("anchor", [{"attId": "a1", "page": 4}, {"page": 4}])
def test_a_question_asked_from_a_page_names_it(home, anchor):
    place(home, ask={"anchor": anchor})
    [hit] = [hit for hit in home.ask("why", "elasticity.pdf")["hits"] if hit["turn"] == 1]
    assert "4" in json.dumps(hit["locators"])
    assert (hit["session"], hit["anchor"]["node"]) == ("Pricing v1.2", "ask")


@pytest.mark.parametrize("phrase", ["below ten euros", "green tea costs", "up to nine"])
def test_material_is_found_as_material(home, phrase):
    place(home)
    assert home.ask("find", "--in", "m", phrase)["turns"] == 1


def test_a_mirrored_turn_gives_only_what_the_person_changed(home):
    place(home, mirror={"response": "My own correction"})
    assert home.ask("find", "from an agent's log")["turns"] == 0
    assert home.ask("find", "My own correction")["turns"] == 1


def test_a_canvas_exported_under_another_name_counts_once(home):
    place(home)
    place(home, name="copy.thoughtdag.json")
    assert home.ask("find", "price of tea")["turns"] == 1


def test_an_answer_edited_on_the_canvas_is_found(home):
    place(home)
    home.run("index")
    place(home, ask={"response": "No.", "responses": ["Perhaps a little.", "No."]})
    assert home.ask("recall", "Pricing", 1)["answer"] == "Perhaps a little.\n\nNo."


def test_a_folder_given_once_is_remembered(home, monkeypatch):
    monkeypatch.setenv("BACKTRAIL_CANVAS_ROOTS", "")
    folder = place(home, "backups")
    home.run("index", "--canvas", folder)
    place(home, "backups", note={"question": "Ask the baker"})
    assert home.ask("find", "Ask the baker")["turns"] == 1


def test_the_backup_folders_in_thoughtdags_config_are_read(home):
    home.write(".thoughtdag/config.json", json.dumps({"canvasRoots": [str(place(home, "backups"))]}))
    assert home.ask("find", "price of tea")["turns"] == 1


@pytest.mark.parametrize("variable", ["BACKTRAIL_CANVAS_ROOTS", "BACKTRAIL_SESSION_ROOTS"])
def test_choosing_roots_turns_thoughtdags_own_folders_off(home, monkeypatch, variable):
    place(home)
    monkeypatch.setenv(variable, "")
    assert home.ask("find", "price of tea")["turns"] == 0


def test_a_canvas_among_sessions_is_recognised(home, monkeypatch):
    monkeypatch.setenv("BACKTRAIL_SESSION_ROOTS", str(place(home, "mixed")))
    assert home.ask("find", "price of tea")["turns"] == 1
