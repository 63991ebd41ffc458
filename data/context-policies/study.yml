format: 1
title: What a model forgets when its context is trimmed
description: Three ways to shorten a conversation's history, priced in tokens and in right answers on three small open models.
authors: [studypress maintainers]
license: CC-BY-4.0
collected: {from: 2026-12-25, to: 2026-12-25}
tables:
  answers:
    from: corpus/answers/{conversation}.jsonl
    types: {expected: text, answer: text}
  scores:
    # An answer is right if it holds the expected value as a whole word, or its plural.
    sql: |
      select *, coalesce(regexp_matches(lower(answer), '\b' || lower(expected) || 's?\b'), false) as correct
      from answers
  replays:
    from: corpus/tokens.csv
    evidence: replayed
  tokens:
    sql: select *, input_tokens + digest_read + digest_written as net_tokens from replays
design:
  table: scores
  unit: conversation
  pair: [question]
  arm: policy
  baseline: full
  by: [model]
metrics:
  correct: {label: Right answers, unit: proportion, better: higher, margin: 0.10}
  in_context: {label: Facts still in the context, unit: proportion, better: higher}
  prompt_tokens: {label: Prompt at the question, unit: tokens, digits: 0, better: lower}
  net_tokens: {label: Tokens over the conversation, unit: tokens, digits: 0, better: lower}
levels:
  policy: {full: Full history, window: Window, masking: Masking, tiered: Tiered}
  depth: {early: Early, middle: Middle, recent: Recent}
  source: {user: User, assistant: Assistant, tool: Tool}
  kind: {named: Name or number, plain: Ordinary word}
results:
  # Planned before any of the study's answers were collected.
  accuracy: {summary: correct}
  change: {contrast: correct, adjust: holm}
  by_depth: {contrast: correct, by: [model, depth], adjust: holm}
  by_source: {contrast: correct, by: [model, source], where: "depth <> 'recent'", adjust: holm}
  by_kind: {contrast: correct, by: [model, kind], where: "depth <> 'recent'", adjust: holm}
  when_kept: {contrast: correct, where: in_context, adjust: holm}
  kept: {summary: in_context, by: [kind], where: "depth <> 'recent'"}
  prompt: {contrast: prompt_tokens, scale: percent, margin: 5}
  net: {contrast: net_tokens, table: tokens, pair: [], by: [turns], scale: percent, margin: 5}
files: [corpus/contexts.jsonl]
reproduce:
  - run: python -m pip install -r requirements.txt && python collect.py
    inputs: [collect.py, conversations.py, models.py, requirements.txt]
    outputs: ["corpus/**"]
