//! What several tables say of their figures.

pub(super) const INTERVALS: &str = "In a mean, each domain weighs the same. Brackets hold 95% confidence intervals from \
                                    resampling domains, or tasks if there is one domain; they need three of them.";
pub(super) const RATIOS: &str = "Lower is better. Total time and PAR2 leave no case out, and PAR2 counts twice the limit \
                                 where there is neither a plan nor a proof. The other ratios are geometric means: time, \
                                 cost and distance leave out what either did not solve, and refuting what either did not \
                                 prove unsolvable. An anytime run is timed to its end.";
