import pytest

from orchestrator.server.compat.chores import is_chore

CHORES = [
    "### Task:\nGenerate a heading for the chat history.\n### Rules:\nUSER: add a button",
    "### Task:\nList a few broad tags.\n<chat_history>\nUSER: fix app.js\n</chat_history>",
    "### Task:\nSuggest 3-5 follow-up questions.\n\nUSER: Make the button blue",
    "Generate a title for this conversation",
    "Please write a short title for the following chat: User: add a button to the page",
    "Provide a five-word title for the conversation, in title case.\n\nUser: Fix index.html",
    "User: Add a footer\nAssistant: Changed index.html.\n\nGive this conversation a name.",
    "Summarize the conversation in four words or fewer.",
    "Based on the chat history, suggest three follow-up questions.",
    "Create 1-3 tags for the above conversation",
    "What would be a good title for this chat?",
    "Given the following, please reply with a title for the chat that is short. Add a page",
    "Generate a concise title for the user's message:\nAdd a history page",
    "Create a concise, 3-5 word title with an emoji for the prompt below.\n\nPrompt: add a button",
    "Create a concise 3-5 word phrase as a header for the following query: add a button",
    "Suggest 3 follow-up questions that the user might ask next.",
]
REQUESTS = [
    "Change the title to Weights",
    "Add a title to the chat",
    "Give the chat window a title",
    "Create a page that shows a summary of the conversation",
    "Write a function that generates a title for the chat",
    "Generate a title for the conversation list in sidebar.js",
    "Create a chat app with tags and follow-up suggestions",
    "Make the conversation title bold",
    "Give the button a better name",
    "### Task:\nAdd a footer to the page\n### Guidelines:\n- Keep the colours",
    "Create a title screen for the game",
]


@pytest.mark.parametrize("text", CHORES)
def test_a_clients_own_request_is_a_chore(text):
    assert is_chore([("user", "Add a footer"), ("assistant", "Done."), ("user", text)])


@pytest.mark.parametrize("text", REQUESTS)
def test_a_persons_request_is_not(text):
    assert not is_chore(
        [("system", "You are helpful. Keep the conversation short."), ("user", text)]
    )


@pytest.mark.parametrize(
    "system",
    [
        "You summarize the user's conversation into a title of at most ten words.",
        "You are a title generator. Reply with the title alone.",
    ],
)
def test_the_instruction_may_be_the_system_message(system):
    assert is_chore([("system", system), ("user", "Add a footer to the page")])
