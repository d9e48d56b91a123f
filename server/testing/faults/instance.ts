import { setTimeout as sleep } from 'node:timers/promises';
import { type Env, type OnSpawn, type Program, startProgram } from '../program.ts';
import { until } from '../until.ts';

const PROBE_TIMEOUT_MS = 1000;
const PROBE_PAUSE_MS = 200;

export interface InstanceOptions {
  name: string;
  port: number;
  /** Node's arguments, which make it serve. */
  args: string[];
  /** The whole environment. */
  env: Env;
  /** After how many failures `start` gives up. Default: it tries for as long as `until` waits. */
  startTries?: number;
  /** It ended, and nobody had asked it to. */
  onDeath: (problem: string) => void;
  onSpawn?: OnSpawn;
}

/** A process of Ballast on a port of its own, which comes back there after a kill. */
export class Instance {
  readonly name: string;
  readonly url: string;
  /** Requests that clients are waiting for. */
  inFlight = 0;
  /** As a load balancer would see it. */
  isHealthy = true;
  readonly #options: InstanceOptions;
  readonly #lives: Program[] = [];
  #serving: Program | undefined;
  #isDisposed = false;

  constructor(options: InstanceOptions) {
    this.name = options.name;
    this.url = `http://127.0.0.1:${options.port}`;
    this.#options = options;
  }

  get log(): string {
    return this.#lives.map((life) => life.output()).join('');
  }

  /** It refuses to start while a store is away, so this tries again, as a supervisor would. */
  async start(): Promise<void> {
    const { port, args, env, startTries = Infinity, onDeath, onSpawn } = this.#options;
    let tries = 0;
    this.#serving = await until(`instance ${this.name} starts`, async () => {
      if (this.#isDisposed) throw new Error('The run is over.');
      if (tries++ >= startTries) throw new Error(`Instance ${this.name} does not start.`);
      const life = startProgram(process.execPath, args, {
        env: { ...env, PORT: `${port}` },
      });
      onSpawn?.(life);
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
      if (this.#serving === life) onDeath(`Instance ${this.name} ended: ${code ?? signal}.`);
    });
  }

  /** With SIGTERM it drains first, as in a rolling restart. */
  async kill(
    signal: 'SIGKILL' | 'SIGTERM' = 'SIGKILL',
  ): Promise<Awaited<Program['exited']> | undefined> {
    this.#serving = undefined;
    return await this.#lives.at(-1)?.kill(signal);
  }

  signal(signal: 'SIGSTOP' | 'SIGCONT'): void {
    void this.#serving?.kill(signal);
  }

  /** Keeps new requests away until it is ready again. */
  suspect(): void {
    if (!this.isHealthy) return;
    this.isHealthy = false;
    void this.#probe();
  }

  /** Waits for requests to be under way, and acts before any of them can end. Gives their number. */
  async amidRequests(act: () => unknown): Promise<number> {
    let acted: unknown;
    const requests = await until(`instance ${this.name} is at work`, () => {
      if (this.#isDisposed) throw new Error('The run is over.');
      if (this.inFlight > 0) acted = act();
      return this.inFlight;
    });
    await acted;
    return requests;
  }

  async #probe(): Promise<void> {
    while (!this.isHealthy && !this.#isDisposed) {
      await sleep(PROBE_PAUSE_MS);
      const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
      this.isHealthy = await fetch(`${this.url}/readyz`, { signal })
        .then((response) => response.text().then(() => response.ok))
        .catch(() => false);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#isDisposed = true;
    await this.kill();
  }
}
