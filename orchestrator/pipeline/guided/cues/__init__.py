"""What kind of edit a request's wording asks for. A cue that is absent leaves it to the model."""

from orchestrator.pipeline.guided.cues.behaviour import (
    changes_a_value,
    functions_in_trace,
    is_about_a_first_value,
    may_change_signature,
    wants_another_check,
)
from orchestrator.pipeline.guided.cues.demands import (
    applies_to_each,
    demands_in,
    has_several_demands,
)
from orchestrator.pipeline.guided.cues.page import (
    end_of_page_meant,
    is_about_looks,
    is_about_markup,
    is_about_number_format,
    is_about_one_kind_of_element,
    plainly_a_web_page,
    shows_something,
    title_meant,
    wants_a_working_button,
)
from orchestrator.pipeline.guided.cues.structure import (
    adds,
    kind_of_new_file,
    kind_of_new_routine,
    moves_files,
    name_of_new,
    name_of_new_routine,
    renaming,
    routine_wished_for,
    what_is_to_go,
)

__all__ = [
    "adds",
    "applies_to_each",
    "changes_a_value",
    "demands_in",
    "end_of_page_meant",
    "functions_in_trace",
    "has_several_demands",
    "is_about_a_first_value",
    "is_about_looks",
    "is_about_markup",
    "is_about_number_format",
    "is_about_one_kind_of_element",
    "kind_of_new_file",
    "kind_of_new_routine",
    "may_change_signature",
    "moves_files",
    "name_of_new",
    "name_of_new_routine",
    "plainly_a_web_page",
    "renaming",
    "routine_wished_for",
    "shows_something",
    "title_meant",
    "wants_a_working_button",
    "wants_another_check",
    "what_is_to_go",
]
