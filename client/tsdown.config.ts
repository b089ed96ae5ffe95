import { defineConfig } from 'tsdown'

export default defineConfig({
  entry: {
    index: 'src/index.ts',
    worker: 'src/worker/resume-runs.ts',
    testing: 'src/testing/gateway.ts',
    langgraph: 'src/adapters/langgraph.ts',
    langchain: 'src/adapters/langchain.ts',
    'openai-agents': 'src/adapters/openai-agents.ts',
    ai: 'src/adapters/ai.ts',
    'claude-agent-sdk': 'src/adapters/claude-agent-sdk.ts',
  },
  platform: 'node',
  target: 'node20.19',
  fixedExtension: false,
  dts: true,
})
