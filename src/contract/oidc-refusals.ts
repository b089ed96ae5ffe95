export const OIDC_REFUSALS = {
  interrupted: 'That sign-in took too long or began in another browser. Try again.',
  declined: 'Your identity provider did not sign you in.',
  unverified: 'Your identity provider did not confirm your email address. An admin can see why in the log.',
  unknown: 'Your account has no role here. Ask an admin for access.',
  too_many: 'There were too many attempts from your network. Try again in a minute.',
  failed: 'Single sign-on failed. An admin can see why in the log.',
} as const
export type OidcRefusal = keyof typeof OIDC_REFUSALS
