import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../../support/client.ts';
import { cleanEnv, type Env, MAIN, startProgram } from '../../support/process.ts';
import { until } from '../../support/until.ts';

const PROBE_TIMEOUT_MS = 1000;
const PROBE_PAUSE_MS = 200;

type Program = ReturnType<typeof startProgram>;

/** A built Ballast on a port of its own, which comes back there after a kill. */
export class Instance {
  readonly name: string;
  readonly admin: Client;
  /** Requests that clients are waiting for. */
  inFlight = 0;
  /** As a load balancer would see it. */
  isHealthy = true;
  readonly #env: Env;
  readonly #onDeath: (problem: string) => void;
  readonly #lives: Program[] = [];
  #serving: Program | undefined;
  #isDisposed = false;

  constructor(name: string, port: number, env: Env, onDeath: (problem: string) => void) {
    this.name = name;
    this.admin = new Client(`http://127.0.0.1:${port}`);
    this.#env = cleanEnv({ ...env, PORT: `${port}` });
    this.#onDeath = onDeath;
  }

  get log() {
    return this.#lives.map((life) => life.output()).join('');
  }

  /** It refuses to start while a store is away, so this tries again, as a supervisor would. */
  async start() {
    this.#serving = await until(`instance ${this.name} starts`, async () => {
      if (this.#isDisposed) throw new Error('The run is over.');
      const life = startProgram(process.execPath, [MAIN, 'serve'], { env: this.#env });
      this.#lives.push(life);
      return life.printed(/ready at/).then(
        () => life,
        () => life.kill('SIGKILL').then(() => undefined),
      );
    }).catch((cause: unknown) => {
      throw new Error(`Instance ${this.name} last said:\n${this.#lives.at(-1)?.output()}`, {
        cause,
      });
    });
    const life = this.#serving;
    void life.exited.then(({ code, signal }) => {
      if (this.#serving === life) this.#onDeath(`Instance ${this.name} ended: ${code ?? signal}.`);
    });
  }

  async kill() {
    this.#serving = undefined;
    await this.#lives.at(-1)?.kill('SIGKILL');
  }

  signal(signal: 'SIGSTOP' | 'SIGCONT') {
    void this.#serving?.kill(signal);
  }

  /** Keeps new requests away until it is ready again. */
  suspect() {
    if (!this.isHealthy) return;
    this.isHealthy = false;
    void this.#probe();
  }

  async #probe() {
    while (!this.isHealthy && !this.#isDisposed) {
      await sleep(PROBE_PAUSE_MS);
      const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
      this.isHealthy = await fetch(`${this.admin.url}/readyz`, { signal })
        .then((response) => response.text().then(() => response.ok))
        .catch(() => false);
    }
  }

  [Symbol.asyncDispose]() {
    this.#isDisposed = true;
    return this.kill();
  }
}
