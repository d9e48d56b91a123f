import { Instance as Process } from '../../../server/testing/faults/instance.ts';
import { Client } from '../../support/client.ts';
import { cleanEnv, type Env, MAIN } from '../../support/process.ts';

/** The built Ballast, with a client that has the tests' admin token. */
export class Instance extends Process {
  readonly admin = new Client(this.url);

  constructor(name: string, port: number, env: Env, onDeath: (problem: string) => void) {
    super({ name, port, args: [MAIN, 'serve'], env: cleanEnv(env), onDeath });
  }
}
