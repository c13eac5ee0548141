export const lib: string;
export function home(): string | undefined;
export function find(): string;
export function become(choose: () => string[]): void;
