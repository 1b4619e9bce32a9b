# Plays a move with stubs that were generated from protos/ alone.
require "turnlog/v1/match_service_services_pb"

matches = Turnlog::V1::MatchService::Stub.new(ENV["TURNLOG_SERVER"], :this_channel_is_insecure)
metadata = { "authorization" => "Bearer #{ENV["TURNLOG_TOKEN"]}" }
create = Turnlog::V1::CreateMatchRequest.new(game: "machi_koro", player_ids: %w[ana bo], start: true)
ana = { match_id: matches.create_match(create, metadata:).match.match_id, player_id: "ana" }
view = matches.get_view(Turnlog::V1::GetViewRequest.new(**ana), metadata:).view
moved = matches.submit(Turnlog::V1::SubmitRequest.new(**ana, command: view.legal_commands[0]), metadata:)
puts moved.receipt.match_id
