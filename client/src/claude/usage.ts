/** The tokens of one reply, as Claude counts them. */
export interface ClaudeUsage {
  input_tokens: number
  output_tokens: number
  cache_read_input_tokens?: number | null
  cache_creation_input_tokens?: number | null
}

/** Claude counts what came from its cache, or went into it, apart from the rest of the input. */
export function inputTokensOf(usage: ClaudeUsage): number {
  return usage.input_tokens + (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0)
}
