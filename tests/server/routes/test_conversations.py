import pytest

from tests.support.replies import run_script
from tests.support.service import PAUSES_HALFWAY, refusal

pytestmark = pytest.mark.also_in_a_cluster

DEMO = "/api/projects/demo"


def test_the_latest_conversation_is_the_default(service):
    service.project("demo")
    assert service.get(f"{DEMO}/messages") == {"conversation": None, "messages": []}
    service.run("demo", "What is\n1 + 1?")
    first = service.get(f"{DEMO}/messages")["conversation"]
    second = service.client.post(f"{DEMO}/conversations").json()["id"]

    service.run("demo", "What is 2 + 2?", conversation=first)
    service.run("demo", "What is 3 + 3?")

    listed = service.get(f"{DEMO}/conversations")["conversations"]
    assert [(c["id"], c["title"]) for c in listed] == [
        (second, "What is 3 + 3?"),
        (first, "What is 1 + 1?"),
    ]
    assert len(service.get(f"{DEMO}/messages")["messages"]) == 2
    assert len(service.get(f"{DEMO}/messages", conversation=first)["messages"]) == 4


def test_messages_carry_their_run_while_it_is_open(service, model):
    def messages():
        found = service.get(f"{DEMO}/messages")["messages"]
        return [(m["role"], m["content"], m["run"], m["status"]) for m in found]

    model.responder = run_script(PAUSES_HALFWAY)
    with service.stream("demo", "Create notes") as stream:
        stream.until_text("first line")
        run = stream.run
        assert messages() == [
            ("user", "Create notes", run, "running"),
            ("assistant", "", run, "running"),
        ]
        model.release()
        stream.finish()

    assert messages()[1] == ("assistant", "Changed notes.txt.", run, "applied")


def test_another_projects_conversation_is_not_found(service):
    service.project("demo")
    service.project("other")
    theirs = {"conversation": service.client.post("/api/projects/other/conversations").json()["id"]}

    read = service.client.get(f"{DEMO}/messages", params=theirs)
    written = service.client.post(f"{DEMO}/runs", json={"message": "Create notes"} | theirs)

    assert refusal(read) == refusal(written) == (404, "conversation_not_found")
