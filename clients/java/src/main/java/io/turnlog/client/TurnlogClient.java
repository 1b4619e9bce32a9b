package io.turnlog.client;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ChannelCredentials;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.stub.ClientCalls;
import io.turnlog.v1.AbortMatchRequest;
import io.turnlog.v1.AbortMatchResponse;
import io.turnlog.v1.AdminServiceGrpc;
import io.turnlog.v1.AnswerProposalRequest;
import io.turnlog.v1.AnswerProposalResponse;
import io.turnlog.v1.AuditServiceGrpc;
import io.turnlog.v1.CatalogServiceGrpc;
import io.turnlog.v1.CreateInvitationRequest;
import io.turnlog.v1.CreateInvitationResponse;
import io.turnlog.v1.CreateMatchRequest;
import io.turnlog.v1.CreateMatchResponse;
import io.turnlog.v1.CreateTokenRequest;
import io.turnlog.v1.CreateTokenResponse;
import io.turnlog.v1.DeclineRematchRequest;
import io.turnlog.v1.DeclineRematchResponse;
import io.turnlog.v1.DeleteNamespaceRequest;
import io.turnlog.v1.DeleteNamespaceResponse;
import io.turnlog.v1.EnrolKeyRequest;
import io.turnlog.v1.EnrolKeyResponse;
import io.turnlog.v1.ExportRecordRequest;
import io.turnlog.v1.ForgetPlayerRequest;
import io.turnlog.v1.ForgetPlayerResponse;
import io.turnlog.v1.ForkMatchRequest;
import io.turnlog.v1.ForkMatchResponse;
import io.turnlog.v1.GetCallerRequest;
import io.turnlog.v1.GetCallerResponse;
import io.turnlog.v1.GetCheckpointRequest;
import io.turnlog.v1.GetCheckpointResponse;
import io.turnlog.v1.GetConsistencyProofRequest;
import io.turnlog.v1.GetConsistencyProofResponse;
import io.turnlog.v1.GetGameRequest;
import io.turnlog.v1.GetGameResponse;
import io.turnlog.v1.GetInclusionProofRequest;
import io.turnlog.v1.GetInclusionProofResponse;
import io.turnlog.v1.GetMatchRequest;
import io.turnlog.v1.GetMatchResponse;
import io.turnlog.v1.GetPublicKeysRequest;
import io.turnlog.v1.GetPublicKeysResponse;
import io.turnlog.v1.GetReceiptRequest;
import io.turnlog.v1.GetReceiptResponse;
import io.turnlog.v1.GetViewRequest;
import io.turnlog.v1.GetViewResponse;
import io.turnlog.v1.GiveTimeRequest;
import io.turnlog.v1.GiveTimeResponse;
import io.turnlog.v1.JoinMatchRequest;
import io.turnlog.v1.JoinMatchResponse;
import io.turnlog.v1.LeaveMatchRequest;
import io.turnlog.v1.LeaveMatchResponse;
import io.turnlog.v1.ListEntriesRequest;
import io.turnlog.v1.ListEntriesResponse;
import io.turnlog.v1.ListGamesRequest;
import io.turnlog.v1.ListGamesResponse;
import io.turnlog.v1.ListMatchesRequest;
import io.turnlog.v1.ListMatchesResponse;
import io.turnlog.v1.ListNamespacesRequest;
import io.turnlog.v1.ListNamespacesResponse;
import io.turnlog.v1.ListRefusalsRequest;
import io.turnlog.v1.ListRefusalsResponse;
import io.turnlog.v1.MatchServiceGrpc;
import io.turnlog.v1.OfferRematchRequest;
import io.turnlog.v1.OfferRematchResponse;
import io.turnlog.v1.PauseMatchRequest;
import io.turnlog.v1.PauseMatchResponse;
import io.turnlog.v1.ProposeRequest;
import io.turnlog.v1.ProposeResponse;
import io.turnlog.v1.ReadLogRequest;
import io.turnlog.v1.ReadLogResponse;
import io.turnlog.v1.ReclaimSeatRequest;
import io.turnlog.v1.ReclaimSeatResponse;
import io.turnlog.v1.RecordRulingRequest;
import io.turnlog.v1.RecordRulingResponse;
import io.turnlog.v1.RematchRequest;
import io.turnlog.v1.RematchResponse;
import io.turnlog.v1.ReplaceKeyRequest;
import io.turnlog.v1.ReplaceKeyResponse;
import io.turnlog.v1.ResumeMatchRequest;
import io.turnlog.v1.ResumeMatchResponse;
import io.turnlog.v1.RevealLinkRequest;
import io.turnlog.v1.RevealLinkResponse;
import io.turnlog.v1.RevokeTokenRequest;
import io.turnlog.v1.RevokeTokenResponse;
import io.turnlog.v1.RotateTokenKeyRequest;
import io.turnlog.v1.RotateTokenKeyResponse;
import io.turnlog.v1.SetForcedMovesRequest;
import io.turnlog.v1.SetForcedMovesResponse;
import io.turnlog.v1.SetVacationRequest;
import io.turnlog.v1.SetVacationResponse;
import io.turnlog.v1.StartMatchRequest;
import io.turnlog.v1.StartMatchResponse;
import io.turnlog.v1.SubmitBatchRequest;
import io.turnlog.v1.SubmitBatchResponse;
import io.turnlog.v1.SubmitRequest;
import io.turnlog.v1.SubmitResponse;
import io.turnlog.v1.SubmitResult;
import io.turnlog.v1.UpdateNamespaceRequest;
import io.turnlog.v1.UpdateNamespaceResponse;
import io.turnlog.v1.UpdateSeatRequest;
import io.turnlog.v1.UpdateSeatResponse;
import io.turnlog.v1.VerifyMatchRequest;
import io.turnlog.v1.VerifyMatchResponse;
import io.turnlog.v1.WatchRequest;
import io.turnlog.v1.WatchResponse;
import io.turnlog.v1.WatchResult;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A blocking client with one method for each RPC, which threads may share.
 *
 * <p>Each call carries the token, gets a request id if it has none, and is retried while that is
 * safe and may help. It fails with a {@link TurnlogException}.
 */
public final class TurnlogClient implements AutoCloseable {
  static final int MAX_REPLY_BYTES = 64 << 20;

  private final ManagedChannel connection;
  private final Channel channel;
  private final Duration timeout;
  private final Duration retryFor;
  private final Signing signing; // Null without seat keys.

  private TurnlogClient(Builder settings) {
    var credentials =
        Objects.requireNonNullElseGet(settings.credentials, InsecureChannelCredentials::create);
    connection =
        Grpc.newChannelBuilder(settings.server, credentials)
            .defaultLoadBalancingPolicy("round_robin")
            .keepAliveTime(20, TimeUnit.SECONDS)
            .keepAliveTimeout(10, TimeUnit.SECONDS)
            .maxInboundMessageSize(MAX_REPLY_BYTES)
            .build();
    channel = Requests.withHeader(connection, "authorization", "Bearer " + settings.token);
    timeout = settings.timeout;
    retryFor = settings.retryFor;
    if (settings.seatKeys == null) {
      signing = null;
    } else {
      var keys = Objects.requireNonNullElse(settings.serverKeys, ServerKeys.pinned(settings.seatKeys, settings.server));
      signing = new Signing(new Following(this, settings.seatKeys, keys, settings.linkExposed));
    }
  }

  /** Starts a client for the server at "host:port". It connects at its first call. */
  public static Builder newBuilder(String server, String token) {
    return new Builder(server, token);
  }

  /** The settings of a client. */
  public static final class Builder {
    private final String server;
    private final String token;
    private ChannelCredentials credentials;
    private boolean allowPlaintext = Plaintext.isAllowedByEnvironment();
    private Duration timeout = Duration.ofSeconds(30);
    private Duration retryFor = Duration.ofSeconds(30);
    private Path seatKeys;
    private ServerKeys serverKeys;
    private Consumer<String> linkExposed =
        message -> System.getLogger("io.turnlog").log(System.Logger.Level.WARNING, message);

    private Builder(String server, String token) {
      require(server != null && !server.isBlank(), "Give the server as host:port.");
      this.server = server;
      this.token = Objects.requireNonNullElse(token, "").replaceFirst("^\uFEFF", "").strip();
      require(Requests.fitsHeader(this.token), "The token is empty, or is not printable ASCII.");
    }

    /**
     * Secures the connection, as with {@code TlsChannelCredentials}. Without it, the client calls
     * only this machine.
     */
    public Builder credentials(ChannelCredentials credentials) {
      this.credentials = Objects.requireNonNull(credentials, "credentials");
      return this;
    }

    /**
     * Lets the token go to another machine without TLS, on a network that you trust.
     * TURNLOG_ALLOW_PLAINTEXT=true does the same.
     */
    public Builder allowPlaintext() {
      this.allowPlaintext = true;
      return this;
    }

    /** Bounds one attempt at a call that is not a stream. Default: 30 seconds. */
    public Builder timeout(Duration timeout) {
      require(timeout.compareTo(Duration.ZERO) > 0, "The timeout must be positive.");
      this.timeout = timeout;
      return this;
    }

    /** Bounds the time spent on further attempts. Default: 30 seconds. Zero means none. */
    public Builder retryFor(Duration retryFor) {
      require(!retryFor.isNegative(), "The time to retry must not be negative.");
      this.retryFor = retryFor;
      return this;
    }

    /**
     * Makes a key and a hash chain for each seat that the client joins, and signs all that such a
     * seat does. The folder holds the secrets and the receipts. Clients and processes may share
     * it. Calls may then throw {@link BrokenHistoryException}.
     */
    public Builder seatKeys(Path folder) {
      require(!folder.toString().isEmpty(), "The folder for seat keys has an empty name.");
      this.seatKeys = folder.toAbsolutePath();
      return this;
    }

    /**
     * Names the server's public.key, to check receipts with. The default is to pin the key that is
     * first seen, in the folder of seat keys.
     */
    public Builder serverKey(Path file) {
      this.serverKeys = ServerKeys.given(file);
      return this;
    }

    /**
     * Sets whom to tell that a roll was sent and is not in the record, since the server could see
     * its dice. Default: a warning in the system's log.
     */
    public Builder onLinkExposed(Consumer<String> tell) {
      this.linkExposed = Objects.requireNonNull(tell, "tell");
      return this;
    }

    /** Makes the client. */
    public TurnlogClient build() {
      require(
          credentials != null || allowPlaintext || Plaintext.isThisMachine(server),
          server
              + " is another machine, so the token would cross the network unencrypted. Give"
              + " credentials, or allowPlaintext or TURNLOG_ALLOW_PLAINTEXT=true if you trust the"
              + " network.");
      return new TurnlogClient(this);
    }

    private static void require(boolean condition, String message) {
      if (!condition) {
        throw new IllegalArgumentException(message);
      }
    }
  }

  /** Lists the installed games, by id, without their rules and boards. */
  public ListGamesResponse listGames(ListGamesRequest request) {
    return call(CatalogServiceGrpc.getListGamesMethod(), request);
  }

  /** Gives one game, with its numbered rules, options and board. */
  public GetGameResponse getGame(GetGameRequest request) {
    return call(CatalogServiceGrpc.getGetGameMethod(), request);
  }

  /** Creates a match, and may seat its players and start it too. */
  public CreateMatchResponse createMatch(CreateMatchRequest request) {
    return call(MatchServiceGrpc.getCreateMatchMethod(), request);
  }

  /** Seats a player before the start. */
  public JoinMatchResponse joinMatch(JoinMatchRequest request) {
    return call(MatchServiceGrpc.getJoinMatchMethod(), request);
  }

  /** Takes a player out of a seat, which ends that seat's tokens. */
  public LeaveMatchResponse leaveMatch(LeaveMatchRequest request) {
    return call(MatchServiceGrpc.getLeaveMatchMethod(), request);
  }

  /** Gives a token with which its holder can join one lobby, once. */
  public CreateInvitationResponse createInvitation(CreateInvitationRequest request) {
    return call(MatchServiceGrpc.getCreateInvitationMethod(), request);
  }

  /** Gives a seat back to its player, in place of the bot that took over. */
  public ReclaimSeatResponse reclaimSeat(ReclaimSeatRequest request) {
    return call(MatchServiceGrpc.getReclaimSeatMethod(), request);
  }

  /** Stops a seat's own clock while its player is away, or lets it go on. */
  public SetVacationResponse setVacation(SetVacationRequest request) {
    return call(MatchServiceGrpc.getSetVacationMethod(), request);
  }

  /** Adds time to a seat's bank. */
  public GiveTimeResponse giveTime(GiveTimeRequest request) {
    return call(MatchServiceGrpc.getGiveTimeMethod(), request);
  }

  /** Has the referee send a seat's answer whenever it has exactly one. */
  public SetForcedMovesResponse setForcedMoves(SetForcedMovesRequest request) {
    return call(MatchServiceGrpc.getSetForcedMovesMethod(), request);
  }

  /** Proposes a tie, calling the match off, or a take-back. */
  public ProposeResponse propose(ProposeRequest request) {
    return call(MatchServiceGrpc.getProposeMethod(), request);
  }

  /** Accepts, declines or withdraws the open proposal. */
  public AnswerProposalResponse answerProposal(AnswerProposalRequest request) {
    return call(MatchServiceGrpc.getAnswerProposalMethod(), request);
  }

  /** Creates the next match for the same players, with the seats turned. */
  public RematchResponse rematch(RematchRequest request) {
    return call(MatchServiceGrpc.getRematchMethod(), request);
  }

  /** Offers the rematch or takes up that offer, and gives this seat's way in. */
  public OfferRematchResponse offerRematch(OfferRematchRequest request) {
    return call(MatchServiceGrpc.getOfferRematchMethod(), request);
  }

  /** Gives up this player's seat in an offered rematch. */
  public DeclineRematchResponse declineRematch(DeclineRematchRequest request) {
    return call(MatchServiceGrpc.getDeclineRematchMethod(), request);
  }

  /** Reserves a seat, empties it or gives it to a bot. */
  public UpdateSeatResponse updateSeat(UpdateSeatRequest request) {
    return call(MatchServiceGrpc.getUpdateSeatMethod(), request);
  }

  /** Starts a match whose seats are all taken, and fixes its dice. */
  public StartMatchResponse startMatch(StartMatchRequest request) {
    return call(MatchServiceGrpc.getStartMatchMethod(), request);
  }

  /** Enrols a key and a hash chain for a player who was seated without them. */
  public EnrolKeyResponse enrolKey(EnrolKeyRequest request) {
    return call(MatchServiceGrpc.getEnrolKeyMethod(), request);
  }

  /** Reveals a seat's first link. With seat keys, the client does so by itself. */
  public RevealLinkResponse revealLink(RevealLinkRequest request) {
    return call(MatchServiceGrpc.getRevealLinkMethod(), request);
  }

  /** Gives a seat a new key, for a player who has lost a device. */
  public ReplaceKeyResponse replaceKey(ReplaceKeyRequest request) {
    return call(MatchServiceGrpc.getReplaceKeyMethod(), request);
  }

  /** Makes a key on a new device, for a service to pass to {@link #replaceKey}. */
  public ByteString newKey(String matchId) {
    return requireSigning().newKey(matchId);
  }

  /**
   * Stops this device from signing for a seat, or for its only one if {@code seat} is 0. The code
   * holds the seat's secrets, so never send it through the server.
   */
  public String handOver(String matchId, int seat) {
    return requireSigning().handOver(matchId, seat);
  }

  /** Goes on with a seat from another device's code, and gives its match's id. */
  public String takeOver(String code) {
    return requireSigning().takeOver(code);
  }

  private Signing requireSigning() {
    if (signing == null) {
      throw new IllegalStateException("This needs a client that was built with seatKeys.");
    }
    return signing;
  }

  /** Stops play and the clocks of a running match. */
  public PauseMatchResponse pauseMatch(PauseMatchRequest request) {
    return call(MatchServiceGrpc.getPauseMatchMethod(), request);
  }

  /** Lets a paused match go on, with each clock where it stood. */
  public ResumeMatchResponse resumeMatch(ResumeMatchRequest request) {
    return call(MatchServiceGrpc.getResumeMatchMethod(), request);
  }

  /** Calls off a match that is not over, and reveals its seed. */
  public AbortMatchResponse abortMatch(AbortMatchRequest request) {
    return call(MatchServiceGrpc.getAbortMatchMethod(), request);
  }

  /**
   * Creates a new match from a position of one that is over, with the same options and rules, fresh
   * dice and its origin on record.
   */
  public ForkMatchResponse forkMatch(ForkMatchRequest request) {
    return call(MatchServiceGrpc.getForkMatchMethod(), request);
  }

  /** Gives a match's seats, status and terms. */
  public GetMatchResponse getMatch(GetMatchRequest request) {
    return call(MatchServiceGrpc.getGetMatchMethod(), request);
  }

  /** Lists matches, newest first. */
  public ListMatchesResponse listMatches(ListMatchesRequest request) {
    return call(MatchServiceGrpc.getListMatchesMethod(), request);
  }

  /** Gives the table as a seat or a spectator may see it, now or at a {@code seq}. */
  public GetViewResponse getView(GetViewRequest request) {
    return call(MatchServiceGrpc.getGetViewMethod(), request);
  }

  /** Plays one command for a seat, which adds one entry to the match. */
  public SubmitResponse submit(SubmitRequest request) {
    return call(MatchServiceGrpc.getSubmitMethod(), request);
  }

  /** Lists a match's entries in order. */
  public ListEntriesResponse listEntries(ListEntriesRequest request) {
    return call(AuditServiceGrpc.getListEntriesMethod(), request);
  }

  /** Checks the record that the caller could export. */
  public VerifyMatchResponse verifyMatch(VerifyMatchRequest request) {
    return call(AuditServiceGrpc.getVerifyMatchMethod(), request);
  }

  /** Signs a receipt for one entry. */
  public GetReceiptResponse getReceipt(GetReceiptRequest request) {
    return call(AuditServiceGrpc.getGetReceiptMethod(), request);
  }

  /** Lists every key that this log has signed with. */
  public GetPublicKeysResponse getPublicKeys(GetPublicKeysRequest request) {
    return call(AuditServiceGrpc.getGetPublicKeysMethod(), request);
  }

  /** Signs the size and root of the tree over all entries of all matches. */
  public GetCheckpointResponse getCheckpoint(GetCheckpointRequest request) {
    return call(AuditServiceGrpc.getGetCheckpointMethod(), request);
  }

  /** Proves that an entry is in the tree. */
  public GetInclusionProofResponse getInclusionProof(GetInclusionProofRequest request) {
    return call(AuditServiceGrpc.getGetInclusionProofMethod(), request);
  }

  /** Proves that the tree at one size extends the tree at a smaller one. */
  public GetConsistencyProofResponse getConsistencyProof(GetConsistencyProofRequest request) {
    return call(AuditServiceGrpc.getGetConsistencyProofMethod(), request);
  }

  /**
   * Lists the commands that a match refused in the last 30 days: the latest 100 of each seat,
   * oldest first.
   */
  public ListRefusalsResponse listRefusals(ListRefusalsRequest request) {
    return call(AuditServiceGrpc.getListRefusalsMethod(), request);
  }

  /** Voids a match that is over, or awards its result, as a new entry. */
  public RecordRulingResponse recordRuling(RecordRulingRequest request) {
    return call(AuditServiceGrpc.getRecordRulingMethod(), request);
  }

  /** Issues a token, to send as {@code authorization: Bearer TOKEN}. */
  public CreateTokenResponse createToken(CreateTokenRequest request) {
    return call(AdminServiceGrpc.getCreateTokenMethod(), request);
  }

  /** Says what the caller's own token is for. */
  public GetCallerResponse getCaller(GetCallerRequest request) {
    return call(AdminServiceGrpc.getGetCallerMethod(), request);
  }

  /** Ends a token before it expires: at once on this node, and within two seconds on the others. */
  public RevokeTokenResponse revokeToken(RevokeTokenRequest request) {
    return call(AdminServiceGrpc.getRevokeTokenMethod(), request);
  }

  /** Makes every node sign tokens with a new key. */
  public RotateTokenKeyResponse rotateTokenKey(RotateTokenKeyRequest request) {
    return call(AdminServiceGrpc.getRotateTokenKeyMethod(), request);
  }

  /** Lists the namespaces that the token may see. */
  public ListNamespacesResponse listNamespaces(ListNamespacesRequest request) {
    return call(AdminServiceGrpc.getListNamespacesMethod(), request);
  }

  /** Sets a namespace's retention, or disables or enables it. */
  public UpdateNamespaceResponse updateNamespace(UpdateNamespaceRequest request) {
    return call(AdminServiceGrpc.getUpdateNamespaceMethod(), request);
  }

  /** Ends a namespace's tokens, and starts to delete all its matches for good. */
  public DeleteNamespaceResponse deleteNamespace(DeleteNamespaceRequest request) {
    return call(AdminServiceGrpc.getDeleteNamespaceMethod(), request);
  }

  /** Erases a player's id, and the labels and notes of every match that named that player. */
  public ForgetPlayerResponse forgetPlayer(ForgetPlayerRequest request) {
    return call(AdminServiceGrpc.getForgetPlayerMethod(), request);
  }

  /** Submits commands that each succeed or fail alone. {@link #responseOf} unwraps a result. */
  public SubmitBatchResponse submitBatch(SubmitBatchRequest request) {
    var withIds = request.getRequestsList().stream().map(Requests::withId).toList();
    var results =
        signing == null
            ? Batches.retrying(
                withIds, retries(), batch -> send(MatchServiceGrpc.getSubmitBatchMethod(), batch))
            : Batches.oneByOne(withIds, this::submit);
    return SubmitBatchResponse.newBuilder().addAllResults(results).build();
  }

  /** Opens a stream for commands of any matches. */
  public PlayStream play() {
    return signing == null
        ? new ResendingPlayStream(new TwoWay<>(channel, MatchServiceGrpc.getPlayMethod(), retries()))
        : new SigningPlayStream(this::submit);
  }

  /** Opens a stream that carries many watches. */
  public WatchManyStream watchMany() {
    return new WatchManyStream(
        new TwoWay<>(channel, MatchServiceGrpc.getWatchManyMethod(), retries()));
  }

  /** Unwraps one result of WatchMany. Throws what {@link #watch} would have. */
  public static WatchResponse responseOf(WatchResult result) {
    if (result.hasError()) {
      throw new TurnlogException(result.getError(), null);
    }
    return result.getResponse();
  }

  /** Unwraps one result of a batch or of Play. Throws what {@link #submit} would have. */
  public static SubmitResponse responseOf(SubmitResult result) {
    if (result.hasError()) {
      throw new TurnlogException(result.getError(), null);
    }
    return result.getResponse();
  }

  /** Follows a match until it is over, with no update lost or repeated. */
  public ResumingStream<WatchResponse> watch(WatchRequest request) {
    if (signing == null) {
      return resumingWatch(request);
    }
    return resumingWatch(request.toBuilder().setWithHeaderBytes(true).build())
        .observedBy(
            message -> {
              var header = message.getUpdate().getHeaderBytes();
              var headers = header.isEmpty() ? List.<ByteString>of() : List.of(header);
              signing.following().look(request.getMatchId(), message.getReceipt(), headers);
            });
  }

  private ResumingStream<WatchResponse> resumingWatch(WatchRequest request) {
    return new ResumingStream<>(
        retries(),
        (last, heartbeats) -> {
          var next = request.toBuilder();
          if (last != null && last.hasReceipt()) {
            next.setAfterSeq(last.getReceipt().getSeq()).setAfterHash(last.getReceipt().getHash());
          }
          return open(MatchServiceGrpc.getWatchMethod(), next.build(), heartbeats);
        });
  }

  /** Follows the entries of all matches, with none lost or repeated. */
  public ResumingStream<ReadLogResponse> readLog(ReadLogRequest request) {
    return new ResumingStream<>(
        retries(),
        (last, heartbeats) ->
            open(
                AuditServiceGrpc.getReadLogMethod(),
                last == null ? request : request.toBuilder().setCursor(last.getCursor()).build(),
                heartbeats));
  }

  /** Gives a match's whole record. */
  public byte[] exportRecord(ExportRecordRequest request) {
    return retries()
        .run(
            () -> {
              var whole = new ByteArrayOutputStream();
              open(AuditServiceGrpc.getExportRecordMethod(), request)
                  .forEachRemaining(part -> whole.writeBytes(part.getData().toByteArray()));
              return whole.toByteArray();
            });
  }

  /** The connection with the token and no more, for a generated stub. It signs nothing. */
  public Channel getChannel() {
    return channel;
  }

  /** Ends the connection, and every call that is under way. */
  @Override
  public void close() {
    connection.shutdownNow();
  }

  private Retries retries() {
    return new Retries(connection, retryFor);
  }

  @SuppressWarnings("unchecked") // Signing changes a request's fields, never a message's type.
  private <Q extends Message, R extends Message> R call(MethodDescriptor<Q, R> method, Q request) {
    var withId = Requests.withId(request);
    return signing == null
        ? send(method, withId)
        : (R) signing.call(withId, signed -> send(method, (Q) signed));
  }

  private <Q extends Message, R> R send(MethodDescriptor<Q, R> method, Q request) {
    var routed = Requests.routed(channel, request);
    return retries()
        .run(
            () ->
                ClientCalls.blockingUnaryCall(
                    routed, method, CallOptions.DEFAULT.withDeadlineAfter(timeout), request));
  }

  private <Q extends Message, R> Iterator<R> open(
      MethodDescriptor<Q, R> method, Q request, ClientInterceptor... interceptors) {
    var routed = ClientInterceptors.intercept(Requests.routed(channel, request), interceptors);
    return ClientCalls.blockingServerStreamingCall(routed, method, CallOptions.DEFAULT, request);
  }
}
