import { z } from 'zod'
import { positiveDuration } from './values.ts'

const path = z.string().min(1)

const bucket = z.strictObject({
  /** The bucket, and any prefix in it: `https://BUCKET.s3.REGION.amazonaws.com/PREFIX` or `https://HOST/BUCKET`. */
  url: z
    .string()
    .refine(
      (text) => /^https?:\/\/[^/?#@]+(\/[^?#]*)?$/i.test(text) && URL.canParse(text),
      'Expected the address of a bucket, such as https://logs.s3.eu-west-1.amazonaws.com/yesonce',
    ),
  region: z.string().default('us-east-1'),
  access_key_id: z.string().min(1),
  secret_access_key: z
    .string()
    .regex(/^secret:[\w-]+$/, 'Expected secret:NAME, with NAME listed under secrets'),
  /** Object Lock. The bucket must have been made with it. */
  lock: z
    .strictObject({ mode: z.enum(['compliance', 'governance']).default('compliance'), for: positiveDuration })
    .optional(),
})
export type BucketSettings = z.infer<typeof bucket>

const archive = z
  .strictObject({ folder: path.optional(), s3: bucket.optional(), every: positiveDuration.prefault('1m') })
  .refine(({ folder, s3 }) => (folder === undefined) !== (s3 === undefined), 'Give either folder or s3')

export const auditSettings = {
  audit: z
    .strictObject({
      /** The private key that signs checkpoints. It is made if the log has never been signed. */
      key: path.default('audit.key'),
      /** Where this node keeps the last checkpoint it saw, out of the database's reach. */
      signed: path.default('audit.signed'),
      archive: archive.optional(),
    })
    .prefault({}),
  /** How long content is kept. Without it, for ever. */
  retention: positiveDuration.optional(),
}
