"""What each context policy would have sent, step by step."""

from .context import Context, Size
from .conversation import Conversation, Message, Pipeline, PipelineStep, ToolCall
from .engine import replay
from .policies import CompactAll, CoreKept, DependencyAware, Full, Masking, Policy, Tiered, Window, parse_policy
from .read import read_conversations

__all__ = [
    "CompactAll",
    "Context",
    "Conversation",
    "CoreKept",
    "DependencyAware",
    "Full",
    "Masking",
    "Message",
    "Pipeline",
    "PipelineStep",
    "Policy",
    "Size",
    "Tiered",
    "ToolCall",
    "Window",
    "parse_policy",
    "read_conversations",
    "replay",
]
