//! The executable. It opens the window if there is no subcommand, and otherwise runs the command.

// Windows would otherwise open a console behind the window.
#![cfg_attr(all(windows, feature = "window"), windows_subsystem = "windows")]

use std::process::ExitCode;

/// mimalloc uses huge pages where it can, which avoids 25,000 page faults for a large installation.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    #[cfg(windows)]
    attach_parent_console();
    pakstack::cli::main()
}

/// Attaches to the parent process's console, if it has one. Piped and redirected output is unaffected.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the call takes no pointers, and failing leaves everything as it was")]
fn attach_parent_console() {
    use windows_sys::Win32::System::Console::{ATTACH_PARENT_PROCESS, AttachConsole};
    unsafe { AttachConsole(ATTACH_PARENT_PROCESS) };
}
