import * as sdk from 'ai'
import { MockLanguageModelV3 } from 'ai/test'
import { proveAiSdk } from '../../test/ai-proofs.ts'
import * as adapter from './ai.ts'

proveAiSdk(sdk, MockLanguageModelV3, adapter)
