export interface ReviewFlags {
  example?: string[];
  examples?: string[];
  reject?: boolean;
  reason?: string;
  feedback?: string;
  answer?: string;
  budget?: number;
  retry?: boolean;
  reply?: string;
}

/** The decisions that only a draft can take. */
export const FOR_DRAFTS = ["feedback", "answer", "example", "examples"];
