/** Why the replay cannot go on. The message is shown without a stack. */
export class ReplayError extends Error {}
