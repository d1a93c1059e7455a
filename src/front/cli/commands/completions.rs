//! `replan completions`.

use crate::base::Error;
use crate::front::cli::{Answer, output};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  replan completions bash > ~/.local/share/bash-completion/completions/replan
  replan completions fish > ~/.config/fish/completions/replan.fish")]
pub(in crate::front::cli) struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

impl Args {
    pub(super) fn run(self, mut program: clap::Command) -> Result<Answer, Error> {
        // The generator panics on a closed pipe, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "replan", &mut script);
        output::print(&String::from_utf8_lossy(&script)).map(|()| Answer::Yes)
    }
}
