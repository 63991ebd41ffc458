"""The usage objects of OpenAI, Anthropic and Gemini, which count cached and reasoning tokens in different ways."""

from ..json_fields import Record, count, part
from ._tokens import Tokens, anthropic_tokens

USAGE_KEYS = ("usage", "usageMetadata", "usage_metadata")


def api_tokens(usage: Record) -> tuple[Tokens, int | None]:
    """The four counts, and the total that the API states, if it does."""
    if "promptTokenCount" in usage or "prompt_token_count" in usage:
        return _gemini(usage)
    if "total_input_tokens" in usage:
        return _gemini_interaction(usage)
    if "prompt_tokens" in usage:
        return _openai(usage, "prompt_tokens", "completion_tokens")
    if "input_tokens_details" in usage:
        return _openai(usage, "input_tokens", "output_tokens")
    return anthropic_tokens(usage), count(usage, "total_tokens")


def _openai(usage: Record, input_key: str, output_key: str) -> tuple[Tokens, int | None]:
    details = part(usage, f"{input_key}_details")
    # Gateways and compatible APIs put the cached counts at the top, still inside the input.
    cached = usage | {key: value for key, value in details.items() if value is not None}
    tokens = Tokens(
        count(usage, input_key),
        count(cached, "cache_write_tokens", "cache_creation_input_tokens"),
        count(cached, "cached_tokens", "cache_read_input_tokens", "prompt_cache_hit_tokens"),
        count(usage, output_key),
        count(part(usage, f"{output_key}_details"), "reasoning_tokens"),
    )
    total = count(usage, "total_tokens")
    fitted = tokens.fitted_to(total) if total else None
    return fitted or tokens.without_cached_input(), total


def _gemini_interaction(usage: Record) -> tuple[Tokens, int | None]:
    """Thoughts are beside the output. The prompts of tools are beside the input, unless the total says otherwise."""
    thoughts, total = count(usage, "total_thought_tokens", "total_reasoning_tokens"), count(usage, "total_tokens")
    prompt, cached, reply = (count(usage, f"total_{kind}_tokens") for kind in ("input", "cached", "output"))
    tokens = Tokens(prompt, None, cached, reply, thoughts).plus(Tokens(output=thoughts)).without_cached_input()
    return tokens if tokens.total == total else tokens.plus(Tokens(count(usage, "total_tool_use_tokens"))), total


def _gemini(usage: Record) -> tuple[Tokens, int | None]:
    """The REST API spells names in camel case and the Python SDK in snake case. Both leave out a count of zero."""
    prompt = count(usage, "promptTokenCount", "prompt_token_count")
    tools = count(usage, "toolUsePromptTokenCount", "tool_use_prompt_token_count")
    cached = count(usage, "cachedContentTokenCount", "cached_content_token_count")
    reply = count(usage, "candidatesTokenCount", "candidates_token_count")
    thoughts = count(usage, "thoughtsTokenCount", "thoughts_token_count")
    total = count(usage, "totalTokenCount", "total_token_count")
    tokens = Tokens(prompt, None, cached, reply, thoughts).plus(Tokens(tools, output=thoughts)).without_cached_input()
    if tokens.output is None and tokens.total == total:
        tokens = tokens._replace(output=0)
    return tokens, total
