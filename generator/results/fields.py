"""What the parts of a study file have in common."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from corpus_tools.yaml_text import Invalid


class Part(BaseModel):
    """A mapping in study.yml. Each attribute's docstring is its entry in the manual and in the JSON Schema."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


def as_list(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str | int) else value


def _web_address(value: str) -> str:
    if not re.fullmatch(r"https?://[^\s<>\"]+", value):
        raise Invalid(f"{value!r} is not a web address", "Start it with https://.")
    return value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Label = Annotated[Text, BeforeValidator(lambda value: value, json_schema_input_type=str | float | bool)]
"""A value of a label column. Editors see `007` as a number, so the JSON Schema allows one."""
Texts = Annotated[list[Text], BeforeValidator(as_list, json_schema_input_type=str | list[str] | None)]
"""One text, or a list of them."""
Url = Annotated[Text, AfterValidator(_web_address)]
Positive = Annotated[float, Field(gt=0)]
