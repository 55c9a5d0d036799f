//! The game types and bot files of each family of games.

/// One value of `g_gametype`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct GameType {
    /// The value of `g_gametype`.
    pub(super) number: u8,
    /// The word for it in the `type` of an arena file, and on the command line.
    pub(crate) id: &'static str,
    /// The short name on a map's tile.
    pub(crate) label: &'static str,
}

/// How the game code that runs on an engine sets up a match.
pub(crate) struct MatchRules {
    /// The game types. A map that lists none is played with the first.
    pub(crate) game_types: &'static [GameType],
    /// The text before and after a map's name in the key of its bot navigation file, if the game has bots.
    pub(super) navigation_key: Option<[&'static str; 2]>,
}

const fn declare_type(id: &'static str, number: u8, label: &'static str) -> GameType {
    GameType { number, id, label }
}

impl MatchRules {
    /// For a game that has neither game types nor bots.
    pub(crate) const NONE: Self = Self { game_types: &[], navigation_key: None };

    /// Quake 3, with the types that Team Arena and OpenArena add.
    pub(crate) const QUAKE3: Self = Self {
        game_types: &[
            declare_type("ffa", 0, "FFA"),
            declare_type("tourney", 1, "Duel"),
            declare_type("team", 3, "Team"),
            declare_type("ctf", 4, "CTF"),
            declare_type("oneflag", 5, "One flag"),
            declare_type("overload", 6, "Overload"),
            declare_type("harvester", 7, "Harvester"),
            declare_type("elimination", 8, "Elimination"),
            declare_type("ctfelimination", 9, "CTF elimination"),
            declare_type("lms", 10, "Last man"),
            declare_type("dd", 11, "Double domination"),
            declare_type("dom", 12, "Domination"),
        ],
        navigation_key: Some(["maps/", ".aas"]),
    };

    /// Jedi Academy.
    pub(crate) const JEDI_ACADEMY: Self = Self {
        game_types: &[
            declare_type("ffa", 0, "FFA"),
            declare_type("duel", 3, "Duel"),
            declare_type("powerduel", 4, "Power duel"),
            declare_type("team", 6, "Team"),
            declare_type("siege", 7, "Siege"),
            declare_type("ctf", 8, "CTF"),
        ],
        navigation_key: Some(["botroutes/", ".wnt"]),
    };

    /// Wolfenstein: Enemy Territory.
    pub(crate) const ENEMY_TERRITORY: Self = Self {
        game_types: &[
            declare_type("wolfmp", 2, "Objective"),
            declare_type("wolfsw", 3, "Stopwatch"),
            declare_type("wolflms", 5, "Last man"),
        ],
        navigation_key: None,
    };

    /// Urban Terror, whose `addbot` takes other arguments.
    pub(crate) const URBAN_TERROR: Self = Self {
        game_types: &[
            declare_type("ut_ffa", 0, "FFA"),
            declare_type("ut_team", 3, "Team"),
            declare_type("ut_survivor", 4, "Survivor"),
            declare_type("ut_ftl", 5, "Follow the leader"),
            declare_type("ut_cah", 6, "Capture and hold"),
            declare_type("ut_ctf", 7, "CTF"),
            declare_type("ut_bomb", 8, "Bomb"),
        ],
        navigation_key: None,
    };
}
