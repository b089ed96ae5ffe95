import { defineConfig } from 'tsdown'

export default defineConfig({
  entry: ['src/yesonce.ts'],
  platform: 'node',
  target: 'node20.19',
  fixedExtension: false,
  dts: false,
})
