/** Sizes in pixels. Charts are set in a monospaced font, so that text can be measured without a browser. */
export const TYPE = { title: 15, small: 12.5, lineHeight: 14, titleHeight: 32, inset: 9 } as const;

export const FONT = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace";

export function textWidth(text: string, size: number): number {
  const wide = text.match(/[\u2e80-\ud7af\uf900-\uff60]/g)?.length ?? 0;
  return Math.ceil((text.length + wide * 0.7) * size * 0.605);
}
