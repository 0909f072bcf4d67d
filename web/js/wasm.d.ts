// The modules that Trunk generates from the three binaries.

declare module "*/app.js" {
  export default function init(from?: { module_or_path: Response }): Promise<void>;
}

declare module "*/planner.js" {
  export default function init(from?: { module_or_path: Response }): Promise<void>;
  export function answer(call: string): Promise<string>;
}

declare module "*/runner.js" {
  export default function init(from?: { module_or_path: Response }): Promise<void>;
  export function answer(call: string): Promise<string>;
}
