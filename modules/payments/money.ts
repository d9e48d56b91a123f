/** Minor units with two decimals, such as `12.05`. No float is involved, so no cent is lost. */
export function toDecimal(amount: number): string {
  const digits = String(amount).padStart(3, '0');
  return `${digits.slice(0, -2)}.${digits.slice(-2)}`;
}

/** NaN, which equals no amount, for any other text. */
export function fromDecimal(text: string): number {
  const [, whole, cents = ''] = /^(\d{1,12})(?:\.(\d{1,2}))?$/.exec(text) ?? [];
  return Number(whole) * 100 + Number(cents.padEnd(2, '0'));
}
