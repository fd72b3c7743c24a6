/** Apart from the schemas, so that the command line can list them without loading zod. */
export const EFFORTS = ["quick", "standard", "deep"] as const;
