use pakstack::games::shadowrun::names::match_songs;

const TRACKS: [&str; 7] = [
    "HongKong-Hub-Exterior",
    "HongKong-Combat-Generic-Int1",
    "HongKong-Combat-Generic-Int2",
    "TESTSTINGER",
    "Seattle-Set7-Legwork",
    "Berlin-Set7-Legwork",
    "Seattle-13and19",
];

#[test]
fn match_songs_ignores_case_numbering_and_game_prefix() {
    let cases = [
        ("HongKong-Hub-Exterior.ogg", Some(0)),
        ("My Pack\\music\\hub exterior.FLAC", Some(0)),
        ("02 - Hub_Exterior.mp3", Some(0)),
        ("Track 12. Shadowrun Hong Kong - Hub-Exterior (1).m4a", Some(0)),
        ("Hub-Exterior.ogg.ogg", Some(0)),
        ("Hub-Exterior", Some(0)),
        ("1-02 combat generic int2.wav", Some(2)),
        ("HongKong-TestStinger.ogg", Some(3)),
        ("berlin set7 legwork.ogg", Some(5)),
        ("07 13and19.ogg", Some(6)),
        ("Set7-Legwork.ogg", None),
        ("Combat-Generic-Int.ogg", None),
        ("Combat-Generic-Int3.ogg", None),
        ("01.ogg", None),
    ];
    for (song, track) in cases {
        assert_eq!(match_songs(&TRACKS, &[song]), [track], "{song}");
    }
}

#[test]
fn match_songs_prefers_closest_name() {
    let songs = ["01 hub exterior.mp3", "HongKong-Hub-Exterior.ogg", "Hub-Exterior (2).ogg"];
    assert_eq!(match_songs(&TRACKS, &songs), [None, Some(0), None]);
}
