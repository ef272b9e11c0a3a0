// Numbers and times in words. Times are seconds since 1970, and are shown in the browser's zone.

const LOCALE = "en-US";
const UNITS: [string, number][] = [["d", 86400], ["h", 3600], ["m", 60], ["s", 1]];

export function formatNumber(value: number, decimals = 0): string {
  return value.toLocaleString(LOCALE, { maximumFractionDigits: decimals });
}

/** "1 job", "2 jobs". */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatNumber(count, 3)} ${count === 1 ? noun : nouns}`;
}

/** "8", "0.25": GPUs are shared to a thousandth. */
export function formatGpus(gpus: number): string {
  return formatNumber(gpus, 3);
}

/** Fewer decimals as it grows, and never "0" for something. */
export function formatGpuHours(hours: number): string {
  if (hours > 0 && hours < 0.01) return "<0.01";
  return formatNumber(hours, hours < 10 ? 2 : hours < 100 ? 1 : 0);
}

/** Of a fraction of 1. It rounds to neither none nor all. */
export function formatPercent(fraction: number): string {
  if (fraction > 0 && fraction < 0.005) return "<1%";
  if (fraction < 1 && fraction >= 0.995) return ">99%";
  return `${formatNumber(100 * fraction)}%`;
}

/** Parts of one whole, rounded so that they add up to 100%. */
export function formatShares(parts: number[]): string[] {
  const whole = parts.reduce((sum, part) => sum + part, 0);
  const exact = parts.map((part) => whole && (100 * part) / whole);
  const missing = whole && 100 - exact.reduce((sum, share) => sum + Math.floor(share), 0);
  const raised = exact.map((share, i) => ({ rest: share % 1, i })).sort((a, b) => b.rest - a.rest).slice(0, missing);
  return exact.map((share, i) => {
    const rounded = Math.floor(share) + Number(raised.some((each) => each.i === i));
    return rounded === 0 && share > 0 ? "<1%" : rounded === 100 && share < 100 ? ">99%" : `${rounded}%`;
  });
}

/** Without its maker, where room is short. */
export function shortModel(model: string): string {
  return model.replace(/^NVIDIA[- ]/, "");
}

/** The policy's currency is any text, so it only follows the figure. */
export function formatMoney(amount: number, currency: string | null): string {
  const digits = amount < 1000 ? 2 : 0;
  const figure = amount.toLocaleString(LOCALE, { minimumFractionDigits: digits, maximumFractionDigits: digits });
  return currency ? `${figure} ${currency}` : figure;
}

export function formatMebibytes(mib: number): string {
  return mib < 1024 ? `${formatNumber(mib)} MiB` : `${formatNumber(mib / 1024, 1)} GiB`;
}

/** Its two largest units: "45s", "3m 20s", "2d 4h". */
export function formatDuration(seconds: number): string {
  // Rounded down, as the service's own words are.
  const whole = Math.max(0, Math.floor(Math.round(1000 * seconds) / 1000));
  const first = UNITS.findIndex(([, size]) => whole >= size);
  if (first < 0) return "0s";
  let rest = whole;
  const parts = UNITS.slice(first, first + 2).map(([unit, size]) => {
    const count = Math.floor(rest / size);
    rest -= count * size;
    return count ? `${count}${unit}` : "";
  });
  return parts.join(" ").trim();
}

/** "3m ago", "in 2h 5m". */
export function formatRelative(time: number, now: number): string {
  const distance = Math.abs(time - now);
  if (distance < 5) return time <= now + 1 ? "just now" : "in a moment";
  const span = formatDuration(distance < 60 ? distance : distance - (distance % 60));
  return time < now ? `${span} ago` : `in ${span}`;
}

/** "Jan 31, 09:00", with the year if it is another. */
export function formatTime(time: number, { seconds = false } = {}): string {
  const date = new Date(time * 1000);
  return date.toLocaleString(LOCALE, {
    year: date.getFullYear() === new Date().getFullYear() ? undefined : "numeric",
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    second: seconds ? "2-digit" : undefined,
    hourCycle: "h23",
  });
}

/** The service's messages are clauses, made to follow a colon. A path or a key at the start keeps its case. */
export function sentence(clause: string): string {
  const opened = clause.replace(/^[a-z](?=[a-z']*( |$))/, (letter) => letter.toUpperCase());
  return opened + (/[.!?:]$/.test(clause) ? "" : ".");
}
