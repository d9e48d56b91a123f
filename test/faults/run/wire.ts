import { type Message, Wire as Retrying } from '../../../server/testing/faults/wire.ts';
import type { Reply } from '../../support/client.ts';
import type { Answer, Facts } from './history.ts';
import type { Instance } from './instance.ts';

export type { Message };

/** Stands for the top-level error of that code, which is as final as an answer. */
export const OUTCOME_UNKNOWN = { __typename: 'OutcomeUnknownError' } as const;

export interface Delivery {
  answer: Answer;
  /** An earlier send got no response, so an instance may still be working on it. */
  hasStray: boolean;
}

export class Wire extends Retrying<Instance> {
  /** For a document whose one root field is named `result`. */
  async deliver(message: Message): Promise<Delivery> {
    const { body, code, hasStray, isStoredResponse, askedAt, answeredAt } =
      await this.send(message);
    const { data } = body as Reply<{ result: Facts | Facts[] }>;
    const result = code === 'OUTCOME_UNKNOWN' ? OUTCOME_UNKNOWN : data?.result;
    if (!result) throw new Error(`${JSON.stringify(body)} for ${message.body}`);
    return {
      answer: { results: [result].flat(), isStoredResponse, askedAt, answeredAt },
      hasStray,
    };
  }
}
