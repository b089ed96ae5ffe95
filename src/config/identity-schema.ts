export const identitySettings = {}
