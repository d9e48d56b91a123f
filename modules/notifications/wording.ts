import { contentOf, type Language, type Text } from './content.ts';
import type { Severity } from './matcher.ts';
import type { Context } from './settings.ts';

/** Words the parts that all messages share, by the present settings. */
export class Wording {
  readonly #context: Context;
  #times: { timeZone: string; format: Intl.DateTimeFormat } | undefined;

  constructor(context: Context) {
    this.#context = context;
  }

  get language(): Language {
    return this.#context.settings.language;
  }

  /** Gives the content of a report's notifications, each of which links to its own page. */
  content(
    text: Text,
    report: { tenantId: string; severity: Severity; occurredAt: Date },
  ): (notificationId: string) => string {
    const { language } = this;
    const { tenantId, severity } = report;
    const time = this.time(report.occurredAt);
    return (open) =>
      contentOf(text, { severity, time, link: this.link({ open, of: tenantId }) }, language);
  }

  /** Such as `2031-05-01 16:30:00 (Asia/Shanghai)`. */
  time(at: Date): string {
    return `${this.#localTime(at)} (${this.#context.settings.timeZone})`;
  }

  timeSpan(from: Date, to: Date): string {
    return `${this.#localTime(from)} – ${this.time(to)}`;
  }

  /** The address of a view of the outbox. Undefined without the console or BALLAST_PUBLIC_URL. */
  link(view: Record<string, string>): string | undefined {
    const { variables, modules, publicUrl } = this.#context;
    const hasConsole = modules.some(({ name }) => name === 'console');
    if (!variables.BALLAST_PUBLIC_URL || !hasConsole) return undefined;
    return `${publicUrl()}/?${new URLSearchParams({ page: 'notifications', ...view }).toString()}`;
  }

  #localTime(at: Date): string {
    const { timeZone } = this.#context.settings;
    if (this.#times?.timeZone !== timeZone) {
      // Swedish writes dates in the order of ISO 8601.
      const style = { timeZone, dateStyle: 'short', timeStyle: 'medium' } as const;
      this.#times = { timeZone, format: new Intl.DateTimeFormat('sv', style) };
    }
    return this.#times.format.format(at);
  }
}
